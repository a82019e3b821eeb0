"""What would break a program written against one OpenAPI schema, if it met another."""


def breaks(old, new):
    for path, methods in old["paths"].items():
        for method, was in methods.items():
            where, now = f"{method.upper()} {path}", new["paths"].get(path, {}).get(method)
            if now is None:
                yield f"{where}: gone"
                continue
            for part, before in _parts(was).items():
                after = _parts(now).get(part)
                yield from Walk(old, new, sent=part != "reply").compare(
                    before, after, f"{where} {part}"
                )


def _parts(operation):
    """Its parameters, its body and its successful reply, each as a schema."""
    given = operation.get("parameters", [])
    parameters = {
        "type": "object",
        "properties": {parameter["name"]: parameter["schema"] for parameter in given},
        "required": [parameter["name"] for parameter in given if parameter.get("required")],
    }
    [reply] = [reply for code, reply in operation["responses"].items() if code.startswith("2")]
    bodies = {"body": operation.get("requestBody", {}), "reply": reply}
    json = {
        part: body.get("content", {}).get("application/json", {}) for part, body in bodies.items()
    }
    return {"parameters": parameters} | {
        part: body.get("schema", {}) for part, body in json.items()
    }


class Walk:
    """What is sent may only become looser, and what is received may only become firmer."""

    def __init__(self, old, new, *, sent):
        self.old, self.new, self.sent = old, new, sent

    def compare(self, before, after, where):
        if after is None:
            yield f"{where}: gone"
            return
        before, after = _resolved(before, self.old), _resolved(after, self.new)
        loose, firm = (after, before) if self.sent else (before, after)
        if before.get("type", after.get("type")) != after.get("type"):
            yield f"{where}: changed type"
        if firm.get("nullable") and not loose.get("nullable"):
            yield f"{where}: changed whether it may be null"
        for name in set(loose.get("required", [])) - set(firm.get("required", [])):
            yield f"{where}.{name}: changed whether it is required"
        if "enum" in after and set(before.get("enum", [])) - set(after["enum"]):
            yield f"{where}: lost a value"
        for name, field in before.get("properties", {}).items():
            yield from self.compare(field, after.get("properties", {}).get(name), f"{where}.{name}")
        if "items" in before:
            yield from self.compare(before["items"], after.get("items"), f"{where}[]")


def _resolved(schema, document):
    if "$ref" in schema:
        return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return _resolved(schema["allOf"][0], document) | schema if "allOf" in schema else schema
