"""Turns the phone's code, and the parts of u2.jar that need no phone, into a jar for a JVM.

Run by the Python that has Debian's enjarify: translate.py DEX U2_JAR OUTPUT
"""

import sys
import zipfile
from pathlib import Path

from enjarify import parsedex
from enjarify.jvm import writeclass
from enjarify.jvm.optimization import options

# Not Jackson, which needs the annotations that enjarify drops. Debian's takes its place.
WANTED = (
    b"mobileexplorer/",
    b"fi/iki/elonen/",
    b"com/googlecode/jsonrpc4j/",
    b"org/slf4j/",
    b"com/wetest/uia2/Ln",
    b"com/wetest/uia2/stub/Log",
    b"com/wetest/uia2/stub/AutomatorHttpServer",
)

ours, theirs, output = sys.argv[1:]
with zipfile.ZipFile(theirs) as source, zipfile.ZipFile(output, "w") as jar:
    files = [source.read(name) for name in source.namelist() if name.endswith(".dex")]
    for data in (Path(ours).read_bytes(), *files):
        for each in parsedex.DexFile(data).classes:
            if each.name.startswith(WANTED):
                translated = writeclass.toClassFile(each, options.NONE)
                jar.writestr(f"{each.name.decode()}.class", translated)
