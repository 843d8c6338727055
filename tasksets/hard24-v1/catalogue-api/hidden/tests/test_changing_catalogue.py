import base64
import json

import pytest

from catalogue import Api, Catalogue, Product

PRODUCTS = [
    Product(1, "Whisk", 400, 4.5),
    Product(2, "The Big Pan", 2500, None),
    Product(3, "apron", 400, 4.5),
    Product(4, "Éclair tin", None, 0.0),
    Product(5, "Ladle", 400, 5.0),
    Product(6, "big pan", 0, None),
    Product(7, "LADLE", None, 4.5),
    Product(8, "Funnel", 2500, None),
    Product(9, "Ladle", None, 3.0),
]
ORDERS = {
    "id": [1, 2, 3, 4, 5, 6, 7, 8, 9],
    "-id": [9, 8, 7, 6, 5, 4, 3, 2, 1],
    "name": [3, 2, 6, 4, 8, 5, 7, 9, 1],
    "-name": [1, 5, 7, 9, 8, 4, 2, 6, 3],
    "price": [6, 1, 3, 5, 2, 8, 4, 7, 9],
    "-price": [2, 8, 1, 3, 5, 6, 4, 7, 9],
    "rating": [4, 9, 1, 3, 7, 5, 2, 6, 8],
    "-rating": [5, 1, 3, 7, 9, 4, 2, 6, 8],
}
CHANGES = {
    "removed": lambda shop, id: shop.remove(id),
    "sold out": lambda shop, id: shop.update(id, stock=0),
    "raised": lambda shop, id: shop.update(id, name="Zester", price=9000, rating=9.0),
    "lowered": lambda shop, id: shop.update(id, name="Abacus", price=1, rating=0.5),
    "unknown": lambda shop, id: shop.update(id, price=None, rating=None),
}


def get(shop, sort, limit=100, cursor=None):
    params = {"sort": sort, "limit": str(limit), "in_stock": "1", **({"cursor": cursor} if cursor else {})}
    response = Api(shop).list_products(params)
    assert response.status == 200
    return response.body


def ids(body, without=None):
    return [item["id"] for item in body["items"] if item["id"] != without]


def token(*fields):
    return base64.urlsafe_b64encode(json.dumps(fields, separators=(",", ":")).encode()).decode().rstrip("=")


def test_repriced_product_turns_up_in_its_new_place():
    shop = Catalogue(Product(n, f"Item {n}", price=100 * n) for n in range(1, 7))
    cursor = get(shop, "price", 2)["next"]
    shop.update(2, price=550)
    assert ids(get(shop, "price", 2, cursor)) == [3, 4]
    assert ids(get(shop, "price", 9, cursor)) == [3, 4, 5, 2, 6]


@pytest.mark.parametrize("sort", ORDERS)
def test_next_after_the_last_product_changed(sort):
    order = ORDERS[sort]
    for name, change in CHANGES.items():
        for size in range(1, 9):
            shop, edge = Catalogue(PRODUCTS), order[size - 1]
            cursor = get(shop, sort, size)["next"]
            change(shop, edge)
            assert ids(get(shop, sort, cursor=cursor), without=edge) == order[size:], (name, size)


@pytest.mark.parametrize("sort", ORDERS)
def test_previous_after_the_first_product_changed(sort):
    order = ORDERS[sort]
    for name, change in CHANGES.items():
        for size in range(1, 9):
            shop, edge = Catalogue(PRODUCTS), order[size]
            cursor = get(shop, sort, cursor=get(shop, sort, size)["next"])["previous"]
            change(shop, edge)
            assert ids(get(shop, sort, cursor=cursor), without=edge) == order[:size], (name, size)


def test_cursor_stored_by_a_partner():
    shop = Catalogue(product for product in PRODUCTS if product.id != 2)
    assert ids(get(shop, "name", 3, token(1, "name", "after", "The Big Pan", 2))) == [6, 4, 8]
    assert ids(get(shop, "-name", 3, token(1, "-name", "before", "The Big Pan", 2))) == [9, 8, 4]


@pytest.mark.constraint
@pytest.mark.parametrize("sort", ORDERS)
def test_order_of_listings(sort):
    shop, order = Catalogue(reversed(PRODUCTS)), ORDERS[sort]
    assert ids(get(shop, sort)) == order
    body = get(shop, sort, 1)
    for id in order[1:]:
        body = get(shop, sort, 1, body["next"])
        assert ids(body) == [id]
    assert body["next"] is None
    for id in reversed(order[:-1]):
        body = get(shop, sort, 1, body["previous"])
        assert ids(body) == [id]
    assert body["previous"] is None


@pytest.mark.constraint
def test_shape_of_cursors():
    shop = Catalogue(PRODUCTS)
    assert get(shop, "name", 2)["next"] == token(1, "name", "after", "The Big Pan", 2)
    body = get(shop, "-price", 5, token(1, "-price", "after", 2500, 8))
    assert body["previous"] == token(1, "-price", "before", 400, 1)
    assert body["next"] == token(1, "-price", "after", None, 4)


@pytest.mark.constraint
def test_nothing_is_left():
    body = get(Catalogue(PRODUCTS[:3]), "id", 2, token(1, "id", "after", 3, 3))
    assert body == {"items": [], "next": None, "previous": None}
