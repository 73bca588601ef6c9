"""Reading a flame graph as a viewer without scripts shows it."""

import types
import xml.etree.ElementTree as ET

SVG = "{http://www.w3.org/2000/svg}"


class Graph:
    """`boxes` by stacks such as "a;b", which come from their places alone. "" is the root."""

    def __init__(self, data):
        self.root = ET.fromstring(data)
        self.caption = " ".join(text.text for text in self.root.findall("*[@class='caption']"))
        (self.script,) = (script.text for script in self.root.iter(f"{SVG}script"))
        self.boxes = {}
        rows = {}
        for box in sorted(map(_box, self.root.find("*[@id='frames']")), key=lambda box: box.top):
            if rows:
                (parent,) = (
                    above
                    for above in rows[max(top for top in rows if top < box.top)]
                    if above.left - 1e-5 <= box.left
                    and box.left + box.width <= above.left + above.width + 1e-5
                )
                box.stack = f"{parent.stack};{box.name}" if parent.stack else box.name
            rows.setdefault(box.top, []).append(box)
            self.boxes[box.stack] = box

    def shares(self):
        """Each box's width, in percent of the root's."""
        whole = self.boxes[""].width
        return {key: round(100 * box.width / whole, 3) for key, box in self.boxes.items() if key}


def _box(group):
    title, rect, text = group
    name, *figures = title.text.split("\n")
    return types.SimpleNamespace(
        stack="",
        name=name,
        figures=figures,
        label=text.text or "",
        left=float(rect.get("x")),
        width=float(rect.get("width")),
        top=int(rect.get("y")),
        color=tuple(bytes.fromhex(rect.get("fill")[1:])),
    )
