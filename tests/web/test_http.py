import http.client
import io
import json
import zipfile

import httpx
import pytest
from PIL import Image
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import facialscd

PHOTO = ("photo", ("a.jpg", facialscd.SAMPLE.read_bytes()))


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield client


def test_the_record_is_the_library_s(client):
    response = client.post("/api/estimate", files=[PHOTO], data={"focal_35mm": "85", "sex": "male"})
    expected = facialscd.estimate(facialscd.SAMPLE, focal_35mm=85.0, sex="male").to_record()
    assert response.json() == expected | {"path": "a.jpg"}


@pytest.mark.parametrize(
    ("files", "data", "message"),
    [
        ([("photo", ("a.jpg", b"words"))], {}, "not a JPEG"),
        ([("picture", PHOTO[1])], {}, "name photo"),
        ([PHOTO], {"focal35mm": "50"}, "no input named"),
        ([PHOTO], {"focal_px": "18"}, "millimetres"),
        ([PHOTO], {"known": "[1]"}, "JSON object"),
    ],
)
def test_an_unusable_request_says_why(client, files, data, message):
    response = client.post("/api/estimate", files=files, data=data)
    assert response.status_code == 422
    assert message in response.json()["error"]


@pytest.mark.parametrize("headers", [{"Host": "other.test"}, {"Origin": "http://other.test"}])
def test_foreign_host_and_origin_headers_are_rejected(client, headers):
    assert client.post("/api/estimate", files=[PHOTO], headers=headers).status_code == 403


def test_a_foreign_page_gets_no_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{server[4:]}/page/perspective", origin="http://other.test", proxy=None)


def test_an_upload_over_200_mb_is_refused_before_any_of_it_is_sent(server):
    connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=20)
    connection.request("POST", "/api/estimate", headers={"Content-Length": "200000001"})
    assert connection.getresponse().status == 413
    connection.close()


def test_each_photograph_of_a_comparison_has_its_own_inputs(client):
    known = [json.dumps({"focal_35mm": mm}) for mm in (24, 100)]
    record = client.post("/api/compare", files=[PHOTO, PHOTO], data={"known": known}).json()
    assert [one["camera"]["focal_35mm"] for one in record["photographs"]] == [24, 100]
    assert record["within_tolerance"] is False


def test_a_downloaded_case_verifies(client, tmp_path):
    response = client.post("/api/case", files=[PHOTO], data={"age_years": "12"})
    zipfile.ZipFile(io.BytesIO(response.content)).extractall(tmp_path)
    assert facialscd.verify(next(tmp_path.glob("*.json")), facialscd.SAMPLE).confirmed


def test_a_corrected_picture_keeps_its_size(client):
    response = client.post("/api/correct", files=[PHOTO], data={"to_cm": "300"})
    assert Image.open(io.BytesIO(response.content)).size == Image.open(facialscd.SAMPLE).size


def test_openapi_describes_the_form(client):
    body = client.get("/openapi.json").json()["paths"]["/api/estimate"]["post"]["requestBody"]
    fields = body["content"]["multipart/form-data"]["schema"]["properties"]
    assert {"photo", "focal_35mm", "age_years"} <= fields.keys()
