"""Products, and the collection that holds them."""

from dataclasses import asdict, dataclass, replace

from .errors import NotFound


@dataclass(frozen=True)
class Product:
    """`price` is in cents. It and `rating` are None until they are known."""

    id: int
    name: str
    price: int | None = None
    rating: float | None = None
    category: str = "general"
    stock: int = 1

    def __post_init__(self):
        if not self.name.strip():
            raise ValueError("a product needs a name")
        if self.price is not None and self.price < 0:
            raise ValueError("a price cannot be negative")

    def to_json(self):
        """The public view. Exact stock levels are not published."""
        fields = asdict(self)
        fields["in_stock"] = fields.pop("stock") > 0
        return fields


class Catalogue:
    """All products by id. Back-office jobs change it between requests."""

    def __init__(self, products=()):
        self._products = {}
        for product in products:
            self.add(product)

    def __len__(self):
        return len(self._products)

    def get(self, id):
        if id not in self._products:
            raise NotFound(f"no product {id}")
        return self._products[id]

    def add(self, product):
        if product.id in self._products:
            raise ValueError(f"product {product.id} exists")
        self._products[product.id] = product

    def update(self, id, **fields):
        """Change some fields of a product."""
        self._products[id] = replace(self.get(id), **fields)

    def remove(self, id):
        del self._products[self.get(id).id]

    def select(self, category=None, in_stock=False):
        """The products that pass the filters, in no particular order."""
        return [
            product
            for product in self._products.values()
            if category in (None, product.category) and (product.stock > 0 or not in_stock)
        ]
