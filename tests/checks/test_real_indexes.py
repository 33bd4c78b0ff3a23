"""What real package indexes do, on the loopback index."""

import io
import os
import ssl
import zipfile

import pytest
import trustme
from packaging.version import Version

from driftbot._config.schema import InstallCheck
from driftbot._index.indexes import Indexes
from driftbot._local.store import Store
from driftbot._report.sentences import describe
from driftbot._util.errors import ReadError
from tests.checks.asking import DEEP, check, checked_plan, problems
from tests.package_index import ANY, PackageIndex, binary

ONE = Version("1")


@pytest.fixture
def client(tmp_path, naps):
    """Makes the index client of a new run."""
    opened = []

    def make(**keys):
        opened.append(Indexes(Store(tmp_path / "cache"), timeout=10))
        return opened[-1].index(InstallCheck(**keys))

    yield make
    for indexes in opened:
        indexes.close()


def test_a_403_from_an_extra_index_means_that_it_lacks_the_package(client, index):
    index.publish("a", "1")
    with PackageIndex() as extra:
        extra.forbidden = "."
        assert list(client(extra_index_urls=[extra.url]).project("a").releases) == [ONE]


def test_a_403_from_a_main_index_that_serves_other_packages_is_no_release(world, index):
    index.missing, index.forbidden = 403, "^/simple/$"
    index.publish("torch", "1", requires=["six"])
    with PackageIndex() as extra:
        extra.publish("six", "1")
        config = f'{DEEP}\ninstall_check.extra_index_urls = ["{extra.url}"]'
        entry = check(world, "absent\ntorch", config, python=["3.12"])
    assert problems(entry) == {("no-release", "absent", "3.12")}


def test_the_front_page_shows_that_a_main_index_serves_other_packages(client, index):
    index.missing = 403
    index.publish("torch", "1")
    assert client().project("absent").releases == {}


@pytest.mark.parametrize("forbidden", [".", "/simple/."], ids=["everything", "all-but-the-front-page"])
def test_a_main_index_that_refuses_everything_is_an_error(client, index, forbidden):
    index.publish("a", "1")
    index.publish("b", "1")
    index.forbidden = forbidden
    with pytest.raises(ReadError, match="answered 403; check its login"):
        client().project("a")


def test_a_stored_page_does_not_hide_that_a_login_has_run_out(client, index):
    index.publish("a", "1")
    index.publish("b", "1")
    index.cache_control = "max-age=600"
    client().project("a")
    index.forbidden = "."
    later = client()
    later.project("a")
    with pytest.raises(ReadError, match="answered 403"):
        later.project("b")


def padded(wheel):
    data = io.BytesIO(wheel)
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("padding", bytes(300_000))
    return data.getvalue()


@pytest.mark.parametrize("large", [False, True], ids=["small", "large"])
@pytest.mark.parametrize("ranges", ["all", "none", "refused", "nexus", "artifactory"])
def test_metadata_is_read_however_ranges_are_served(client, index, ranges, large):
    index.publish("a", "1", requires=["b>=2"], sdist=False)
    if large:
        index.files = {name: padded(data) for name, data in index.files.items()}
    index.ranges = ranges
    assert client().metadata("a", ONE).requirements == ("b>=2",)
    downloads = [path for path, status, _ in index.requests if path.endswith(".whl") and status == 200]
    assert bool(downloads) is (ranges in ("none", "refused"))


def test_a_listed_wheel_that_is_gone_is_an_error(client, index):
    index.publish("a", "1")
    index.files.clear()
    with pytest.raises(ReadError, match="but answers 404 for it"):
        client().metadata("a", ONE)


def test_a_files_name_comes_from_its_address(client, index):
    index.html, index.link_text = True, "download"
    index.publish("torch", "1+cpu", requires=["six"], sdist=False)
    assert list(client().project("torch").releases) == [Version("1+cpu")]
    assert client().metadata("torch", Version("1+cpu")).requirements == ("six",)


@pytest.fixture
def private(index, monkeypatch, tmp_path):
    """An index that wants a login, and a netrc file with a wrong one."""
    index.publish("a", "1", requires=["b"])
    index.login = "me@corp:pä/ss:w@rd"
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login old password stale\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("UV_INDEX_MY_CORP_USERNAME", "me@corp")
    monkeypatch.setenv("UV_INDEX_MY_CORP_PASSWORD", "pä/ss:w@rd")
    return index


def test_uvs_variables_sign_in_to_an_index_named_in_a_variable(client, private, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"my-corp={private.url}")
    assert client().metadata("a", ONE).requirements == ("b",)


def test_uvs_variables_sign_in_to_the_configs_index_if_uv_names_it(client, private, monkeypatch, tmp_path):
    (tmp_path / "uv.toml").write_text(
        f'[[index]]\nname = "my.corp"\nurl = "{private.url}"\nexplicit = true\n'
    )
    monkeypatch.delenv("UV_NO_CONFIG")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    assert client(index_url=private.url.rstrip("/")).project("a").releases


def test_a_login_goes_to_no_other_index(client, private, monkeypatch):
    monkeypatch.setenv("UV_INDEX", f"my-corp={private.url}")
    monkeypatch.setenv("NETRC", os.devnull)
    with PackageIndex() as other:
        client(index_url=other.url).project("a")
        assert {authorization for *_, authorization in other.requests} == {None}


def test_netrc_signs_in(client, private):
    private.login = "old:stale"
    assert client(index_url=private.url).metadata("a", ONE).requirements == ("b",)


def test_a_token_alone_in_the_address_signs_in(client, private, monkeypatch):
    monkeypatch.setenv("NETRC", os.devnull)
    private.login = "token:"
    assert client(index_url=private.url.replace("//", "//token@")).metadata("a", ONE).requirements == ("b",)


def test_netrc_has_the_password_for_a_name_in_the_address(client, private):
    private.login = "old:stale"
    assert client(index_url=private.url.replace("//", "//old@")).project("a").releases


def test_a_wrong_login_is_an_error_that_hides_it(client, private, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"my-corp={private.url}")
    monkeypatch.setenv("UV_INDEX_MY_CORP_PASSWORD", "hunter22")
    with pytest.raises(ReadError, match="answered 401; check its login") as raised:
        client().project("a")
    assert "hunter22" not in str(raised.value)


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "ca.pem")
    return made


@pytest.fixture
def tls(authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
def secure(tls, monkeypatch):
    with PackageIndex(tls) as server:
        server.publish("a", "1")
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        yield server


@pytest.mark.parametrize("variable", ["PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_certificate_in_a_variable_is_trusted(client, secure, monkeypatch, tmp_path, variable):
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    assert client().project("a").releases


def test_pips_cert_is_trusted_for_the_configs_index(client, secure, monkeypatch, tmp_path):
    (tmp_path / "pip.conf").write_text(f"[global]\ncert = {tmp_path}/ca.pem\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert client(index_url=secure.url).project("a").releases


def test_an_unknown_authority_is_an_error_that_says_what_to_set(client, secure):
    with pytest.raises(ReadError, match=r"is not trusted; .* PIP_CERT"):
        client().project("a")


def test_a_certificate_for_another_host_is_not_trusted(client, secure, tls, authority, monkeypatch, tmp_path):
    authority.issue_cert("other.invalid").configure_cert(tls)
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "ca.pem"))
    with pytest.raises(ReadError, match="is not trusted"):
        client().project("a")


def test_a_missing_certificate_file_is_named(client, secure, monkeypatch):
    monkeypatch.setenv("PIP_CERT", "gone.pem")
    with pytest.raises(ReadError, match=r"certificates in gone\.pem: No such file"):
        client().project("a")


@pytest.mark.parametrize("variable", ["PIP_CLIENT_CERT", "SSL_CLIENT_CERT"])
def test_a_client_certificate_is_shown(client, secure, tls, authority, monkeypatch, tmp_path, variable):
    tls.verify_mode = ssl.CERT_REQUIRED
    authority.configure_trust(tls)
    authority.issue_cert("me.invalid").private_key_and_cert_chain_pem.write_to_path(tmp_path / "me.pem")
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "ca.pem"))
    monkeypatch.setenv(variable, str(tmp_path / "me.pem"))
    assert client().project("a").releases


@pytest.mark.parametrize("tags", [[ANY], binary(13)], ids=["a-wheel-that-fits", "another-wheel"])
def test_an_index_that_leaves_out_requires_python_does_not_hide_it(index, tags):
    index.publish("a", "1", python=">=3.13")
    with PackageIndex() as extra:
        extra.html = True
        extra.publish("a", "1", tags, sdist=False)
        plan = checked_plan("a==1", f'install_check.extra_index_urls = ["{extra.url}"]', python=["3.12"])
    assert [describe(finding.fact) for finding in plan.findings] == ["a 1 needs Python >=3.13"]


def test_a_wheel_is_read_from_the_index_that_lists_it(client, index):
    index.html = True
    index.publish("a", "1", requires=["b"], sdist=False)
    with PackageIndex() as extra:
        extra.publish("a", "1", [], python=">=3")
        assert client(extra_index_urls=[extra.url]).metadata("a", ONE).requirements == ("b",)
