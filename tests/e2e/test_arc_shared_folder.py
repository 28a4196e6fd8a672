"""One folder may hold values that the fleet reads beside values that it writes."""

SET = "githubConfigUrl: https://github.com/acme\nrunnerScaleSetName: old\n"
READ = "read arc { paths = deploy/*.yaml }\n"
WRITE = "pool new { os = linux, arch = x64, max = 2 }\nemit arc { path = deploy }\n"


def build(repo, fleet):
    repo.write("deploy/old.yaml", SET)
    repo.write("main.fleet", fleet)
    repo.run("build")


def test_a_declared_pool_is_not_read_back_from_its_own_values(repo):
    for fleet in (READ + WRITE, WRITE + READ, READ + WRITE.replace("max = 2", "max = 3")):
        build(repo, fleet)
        assert "2 pools" in repo.run("check", "--strict").stderr
    assert "maxRunners: 3" in repo.read("deploy/new.yaml")


def test_the_values_are_read_once_their_pool_is_no_longer_declared(repo):
    build(repo, READ + WRITE)
    repo.write("main.fleet", READ + "job j { runs-on = new, parallel = 3 }\n")
    assert [found["code"] for found in repo.findings("check", severity="error")] == ["job-short"]


def test_values_that_another_fleet_wrote_still_collide(repo):
    build(repo, READ + WRITE)
    repo.write("other.fleet", READ + "pool new { os = linux }\n")
    assert [found["code"] for found in repo.findings("check", "other.fleet", severity="error")] == ["duplicate"]
