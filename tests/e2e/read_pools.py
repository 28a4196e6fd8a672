"""Shows what fleetc makes of the files that make runners."""

import re


def imported(repo, *arguments):
    """The pools that `import` prints, as {name: {field: text}}."""
    pools = {}
    for declaration in re.split("^pool ", repo.run("import", *arguments).stdout, flags=re.MULTILINE)[1:]:
        name, _, body = declaration.partition(" {")
        fields = re.findall(r"([\w-]+) = (\[[^]]*\]|\{[^}]*\}|[^,\s]+)", body)
        pools[name] = {field: f"[{', '.join(text[1:-1].replace(',', ' ').split())}]" if text[0] == "[" else text for field, text in fields}
    return pools


def write_all(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    return list(files)


def reported(repo, fleet, notes=False):
    """Each finding of `check` as (severity, code, the text that it points at)."""
    repo.write("main.fleet", fleet)
    found = []
    for finding in repo.findings("check"):
        if finding["severity"] != "note" or notes:
            line = repo.read(finding["file"]).splitlines()[finding["line"] - 1]
            end = finding["end_column"] - 1 if finding["end_line"] == finding["line"] else None
            found.append((finding["severity"], finding["code"], line[finding["column"] - 1 : end]))
    return found
