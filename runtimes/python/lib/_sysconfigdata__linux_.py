"""What `sysconfig` reports of this build."""

build_time_vars: dict[str, str | int] = {
    "ABIFLAGS": "",
    "EXT_SUFFIX": ".so",
    "LDVERSION": "3.13",
    "MULTIARCH": "",
    "Py_DEBUG": 0,
    "Py_GIL_DISABLED": 0,
    "SIZEOF_VOID_P": 8,
    "VERSION": "3.13",
    "WITH_DOC_STRINGS": 1,
    "WITH_PYMALLOC": 1,
}
