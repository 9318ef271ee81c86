"""The fields that are read from profile.proto, of github.com/google/pprof. Others are skipped."""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory

# For each message: name, number and type. Strings are bytes, since a path need not be UTF-8.
_MESSAGES = {
    "Profile": [
        ("sample_type", 1, "repeated ValueType"),
        ("sample", 2, "repeated Sample"),
        ("location", 4, "repeated Location"),
        ("function", 5, "repeated Function"),
        ("string_table", 6, "repeated bytes"),
        ("duration_nanos", 10, "int64"),
        ("default_sample_type", 14, "int64"),
    ],
    "ValueType": [("type", 1, "int64"), ("unit", 2, "int64")],
    "Sample": [("location_id", 1, "repeated uint64"), ("value", 2, "repeated int64")],
    "Location": [("id", 1, "uint64"), ("address", 3, "uint64"), ("line", 4, "repeated Line")],
    "Line": [("function_id", 1, "uint64"), ("line", 2, "int64")],
    "Function": [("id", 1, "uint64"), ("name", 2, "int64"), ("filename", 4, "int64")],
}


def _profile_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="profile.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, number, declared in fields:
            repeated, _, kind = declared.rpartition(" ")
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if repeated else field.LABEL_OPTIONAL
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = field.Type.Value(f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([file])["Profile"]


ProfileMessage = _profile_class()
