"""Small files to read."""

import io
import zipfile

import docx
import pptx

PROSE = (
    "Photosynthesis is the process by which green plants turn light into sugar. It takes place in the "
    "chloroplasts of their leaves, and gives off the oxygen that animals breathe."
)
PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, title="", locked=False):
    """Each page is a list of lines, as (size, text), and perhaps a PICTURE that fills it."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Title<{title.encode('utf-16').hex()}>>>",
    ]
    for lines in pages:
        words = [line for line in lines if line != PICTURE]
        text = " ".join(f"/F {size} Tf 0 -40 Td ({line}) Tj" for size, line in words)
        stream = f"{PICTURE * (PICTURE in lines)} BT 50 800 Td {text} ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<<{page}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>" if locked else ""
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 4 0 R{lock}>>\n%%EOF".encode("cp1252")


def saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def slides(heading="Mitosis", title="PowerPoint Presentation"):
    deck = pptx.Presentation()
    deck.core_properties.title = title
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = heading
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    slide.shapes.add_table(1, 2, 0, 0, 99, 99).table.cell(0, 1).text = "In a table"
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In a group"
    slide.notes_slide.notes_text_frame.text = "In the notes"
    return saved(deck)


def essay(heading="Mitosis", title=""):
    file = docx.Document()
    file.core_properties.title = title
    file.add_paragraph("Class 9b")
    file.add_heading(heading)
    file.add_table(1, 2).cell(0, 1).text = "In a table"
    file.add_paragraph(PROSE)
    return saved(file)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
