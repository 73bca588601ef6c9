/* The ids of tracekit_record_new_id. */
#ifndef TK_RECORD_CORE_IDS_H
#define TK_RECORD_CORE_IDS_H

/* In a forked child. Needs the lock. */
void tk_ids_forget(void);

#endif
