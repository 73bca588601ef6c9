// An instrumented server: one thread accepts requests, and two workers answer them.
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include <tracekit/record.h>

namespace
{

struct Request {
    std::string path;
    tracekit_task task{};
};

class Server
{
  public:
    void accept(std::string path)
    {
        TRACEKIT_SCOPE("net", "accept", TRACEKIT_SOURCE(), TRACEKIT_STRING("path", path));
        Request request{std::move(path)};
        TRACEKIT_DISPATCH(&request.task, "net", "answer");
        std::lock_guard<std::mutex> hold(lock);
        waiting.push_back(std::move(request));
        TRACEKIT_COUNTER("net", "queue", TRACEKIT_UINT("requests", waiting.size()));
        changed.notify_one();
    }

    void work()
    {
        tracekit_record_name_thread("worker");
        for (Request request; take(request);) {
            TRACEKIT_SCOPE("net", "answer", TRACEKIT_RUN(&request.task));
            if (request.path.back() == '7')
                TRACEKIT_INSTANT("cache", "miss");
        }
    }

    void close()
    {
        std::lock_guard<std::mutex> hold(lock);
        closed = true;
        changed.notify_all();
    }

  private:
    bool take(Request &request)
    {
        std::unique_lock<std::mutex> hold(lock);
        changed.wait(hold, [this] { return closed || !waiting.empty(); });
        if (waiting.empty())
            return false;
        request = std::move(waiting.front());
        waiting.pop_front();
        return true;
    }

    std::mutex lock;
    std::condition_variable changed;
    std::deque<Request> waiting;
    bool closed = false;
};

} // namespace

int main()
{
    tracekit_record_start("server.fxt");
    Server server;
    std::thread first(&Server::work, &server);
    std::thread second(&Server::work, &server);
    for (int number = 0; number < 20; number++)
        server.accept("/item/" + std::to_string(number));
    server.close();
    first.join();
    second.join();
    if (tracekit_record_stop() == TRACEKIT_OK)
        return 0;
    char message[256];
    tracekit_record_message(message, sizeof message);
    std::fprintf(stderr, "%s\n", message);
    return 1;
}
