"""Which encoding a file's bytes are in. Every reader asks here."""

# Unicode, and what Windows saves in the West, Russia, China, Japan and Korea. Given the code page
# of Central Europe too, the library takes some Spanish and Portuguese for it.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be "
    "cp1252 cp1251 gb18030 cp932 cp949"
).split()


def encoding_of(data: bytes) -> str:
    """The name of a codec. `data` may be just the start of a file, cut within a letter.

    charset-normalizer refuses such a start, and takes some valid UTF-8 for another encoding.
    """
    import chardet

    found = chardet.detect(
        data, include_encodings=_ENCODINGS, no_match_encoding=None, compat_names=False
    )["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)
