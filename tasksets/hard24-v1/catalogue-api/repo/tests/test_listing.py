import pytest

from catalogue import Api, Catalogue, Product


@pytest.fixture
def api():
    return Api(
        Catalogue(
            [
                Product(1, "Whisk", 400, 4.5),
                Product(2, "The Big Pan", 2500, 3.0),
                Product(3, "apron", 400, 4.0, stock=0),
                Product(4, "Éclair tin", None),
                Product(5, "Ladle", 400, 5.0),
            ]
        )
    )


def ids(body):
    return [item["id"] for item in body["items"]]


def walk(api, **params):
    body = api.list_products({**params, "limit": "2"}).body
    seen = ids(body)
    while body["next"]:
        body = api.list_products({**params, "limit": "2", "cursor": body["next"]}).body
        seen += ids(body)
    return seen


@pytest.mark.parametrize(
    "sort, expected", [("price", [1, 3, 5, 2, 4]), ("name", [3, 2, 4, 5, 1]), ("-rating", [5, 1, 3, 2, 4])]
)
def test_walking(api, sort, expected):
    assert walk(api, sort=sort) == expected


def test_filter(api):
    assert walk(api, in_stock="1") == [1, 2, 4, 5]


def test_going_back(api):
    first = api.list_products({"limit": "2"}).body
    second = api.list_products({"limit": "2", "cursor": first["next"]}).body
    assert api.list_products({"limit": "2", "cursor": second["previous"]}).body == first


def test_last_product_of_the_page_is_removed(api):
    first = api.list_products({"sort": "price", "limit": "2"}).body
    api.catalogue.remove(3)
    assert ids(api.list_products({"sort": "price", "cursor": first["next"]}).body) == [5, 2, 4]


@pytest.mark.parametrize("params", [{"sort": "stock"}, {"limit": "0"}, {"cursor": "abc"}, {"page": "2"}])
def test_bad_parameters(api, params):
    assert api.list_products(params).status == 400
