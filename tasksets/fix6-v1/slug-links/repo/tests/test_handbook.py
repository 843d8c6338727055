import pytest

from handbook import Site, slugify


@pytest.mark.parametrize(
    "title, slug", [("Café menu", "cafe-menu"), ("What's new?", "whats-new"), ("Q&A: pay", "q-a-pay")]
)
def test_slugs(title, slug):
    assert slugify(title) == slug


def test_link_to_a_section():
    site = Site({"home.md": "See [[Leave#Sick days|this]].", "leave.md": "# Leave\n\n## Sick days"})
    assert site.render("home") == '<p>See <a href="/leave#sick-days">this</a>.</p>'


def test_link_with_accents():
    assert Site({"home.md": "[[Résumé tips]]", "resume-tips.md": "# Résumé tips"}).broken_links() == []


def test_broken_links():
    assert Site({"home.md": "[[Nowhere]] [[#Nothing]]"}).broken_links() == [("home", "Nowhere"), ("home", "#Nothing")]


def test_repeated_headings():
    site = Site({"faq.md": "# FAQ\n\n## Pay\n\n## Pay"})
    assert site.contents("faq") == [("Pay", "/faq#pay"), ("Pay", "/faq#pay-2")]


def test_create():
    assert Site({}).create("Fire drill") == "fire-drill.md"
