import re


def test_the_page_may_load_only_its_own_files(start):
    api = start(worker=False, api_key="key")
    del api.headers["Authorization"]
    page = api.get("/")
    directives = dict(part.split(" ", 1) for part in page.headers["content-security-policy"].split("; "))
    assert directives["default-src"] == "'none'"
    assert set(directives.values()) == {"'none'", "'self'", "'script'"}
    assert all(api.get(f"/{path}").is_success for path in re.findall(r'(?:src|href)="([^#].*?)"', page.text))


def test_a_module_is_checked_again_before_each_use(start):
    api = start(worker=False)
    headers = api.get("/web/main.js").headers
    assert (headers["content-type"], headers["cache-control"]) == ("text/javascript; charset=utf-8", "no-cache")
    assert api.get("/web/main.js", headers={"If-None-Match": headers["etag"]}).status_code == 304


def test_no_other_file_is_served(start):
    api = start(worker=False)
    for path in ("missing.js", "views", "..%2Fsettings.py", "%00"):
        assert api.problem("GET", f"/web/{path}")[:2] == (404, "not_found")
