import html
import unicodedata

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from crokodil.enrichment.documents import MAX_TEXT
from crokodil.enrichment.readers import captions, read_file
from crokodil.enrichment.readers.contract import Source
from tests.timing import quickly

SRT = """1
00:00:01,250 --> 00:00:03,000
{\\an8}<i>The cell</i>
divides

2
00:01:03,007 --> 00:01:04,000
<font color="red">in Kürbis</font> if x < 3 and y > 2

3
00:01:05,000 --> 00:01:06,000
1984
"""
VTT = """WEBVTT - A lesson

NOTE Not spoken

first
00:01.250 --> 00:03.000 align:start
<v Ana>The cell
<00:02.000><c>divides</c>

second
01:03.007 --> 01:04.000
in Kürbis&nbsp;if x &lt; 3 and y &gt; 2

01:05.000 --> 01:06.000
1984
"""
SAVED = {
    "clean": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CRLF twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "leading blank lines": lambda text: f"\n \n{text}".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


def stamp(ms, mark="."):
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{mark}{ms % 1000:03}"


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"{stamp(start)} --> {stamp(end)}\n{text}\n\n" for start, end, text in cues)


def srt(*cues):
    return "".join(f"7\n{stamp(start, ',')} --> {stamp(end, ',')}\n{text}\n\n" for start, end, text in cues)


def read(text, name="lesson"):
    return read_file(text.encode(), name=name)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("text", [SRT, VTT], ids=["srt", "vtt"])
def test_captions_are_one_text_with_the_time_of_each_cue(text, way):
    found = read_file(SAVED[way](text), name="lesson.txt")

    assert found.text == "The cell divides in Kürbis if x < 3 and y > 2 1984"
    assert found.cues == ((0, 1.25), (17, 63.007), (46, 65.0))
    assert (found.kind, found.title, found.parts, found.minutes) == ("captions", "lesson", 3, 2)


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("\n\n2\n", "\n\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        f"Lesson\n\n{SRT}",
    ],
    ids=["number missing", "no blank lines", "double spaced", "heading"],
)
def test_subtitles_edited_by_hand_lose_nothing(text):
    assert read(text, "a.srt") == read(SRT, "a.srt")


@pytest.mark.parametrize("write", [vtt, srt])
def test_rolling_lines_count_once(write):
    text = write(
        (0, 1990, " \nthe<00:00:00.500><c> cell</c>"),
        (1990, 2000, "the cell\n "),
        (2000, 3990, "the cell\ndivides"),
        (3990, 4000, "divides\n "),
        (4000, 5990, "divides\ndivides"),
        (5990, 7000, "divides\nagain"),
    )

    found = read(text)

    assert found.text == "the cell divides divides again"
    assert found.cues == ((0, 0), (9, 2), (17, 4), (25, 5.99))


def test_what_is_said_twice_stays():
    assert (
        read(vtt((0, 1000, "No."), (1000, 2000, "No."), (5000, 6000, "No.\nNever."))).text.count("No.") == 3
    )


def test_cues_end_where_a_long_text_is_cut():
    found = read(vtt(*((n * 1000, n * 1000 + 500, "x" * (MAX_TEXT * 2 // 5)) for n in range(4))))

    assert (len(found.text), len(found.cues), found.parts, found.is_cut) == (MAX_TEXT, 3, 4, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SRT.encode("cp1252"), "Line 8 is not UTF-8"),
        (SRT.replace("00:01:03,007", "00:01:03").encode(), "times in line 7"),
        (VTT.replace("01:03.007 -->", "01:03.007 ->").encode(), "times in line 11"),
        (b"WEBVTT", "no text"),
    ],
)
def test_captions_that_cannot_be_read_say_why(content, cause):
    with pytest.raises(ValidationError, match=cause):
        read_file(content, name="lesson")


WORDS = st.text(st.characters(categories=["L", "M", "N", "P", "S"], exclude_characters="{"), min_size=1)
CUES = st.dictionaries(st.integers(0, 10**8), st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=6)


@settings(max_examples=50)
@given(CUES, st.sampled_from([vtt, srt]), st.sampled_from(list(SAVED)))
def test_each_cue_points_at_its_own_words(cues, write, way):
    said = {start: unicodedata.normalize("NFC", " ".join(words)) for start, words in cues.items()}
    text = write(*((start, start + 900, f"<b> {html.escape(line)} </b>") for start, line in said.items()))

    found = read_file(SAVED[way](text), name="lesson")

    ends = [offset - 1 for offset, _start in found.cues[1:]] + [len(found.text)]
    heard = [(start, found.text[offset:end]) for (offset, start), end in zip(found.cues, ends, strict=True)]
    assert heard == [(start / 1000, line) for start, line in sorted(said.items())]


def test_a_running_time_too_long_to_store_is_refused():
    with pytest.raises(ValidationError, match="times in line 2"):
        read_file(b"1\n99999999:00:01,000 --> 99999999:00:02,000\nHi\n", name="a.srt")


@pytest.mark.parametrize("odd", ["\r" * 100_000, f"&#{'9' * 5000};"], ids=len)
def test_long_runs_of_nothing_are_passed_over_quickly(odd):
    content = f"1\n00:00:01,000 --> 00:00:02,000\nHi {odd}there".encode()

    with quickly():
        assert captions.read(Source(content, "a.srt")).text == "Hi there"
