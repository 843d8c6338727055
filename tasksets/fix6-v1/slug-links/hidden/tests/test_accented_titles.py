import pytest

from handbook import Site, slugify


@pytest.mark.parametrize(
    "title, slug",
    [
        ("Zürich office", "zurich-office"),
        ("Zu\u0308rich office", "zurich-office"),
        ("São Paulo", "sao-paulo"),
        ("KRAKÓW", "krakow"),
        ("Résumé tips", "resume-tips"),
        ("Hà Nội", "ha-noi"),
        ("Αθήνα", "αθηνα"),
        ("Москва", "москва"),
        ("東京 office", "東京-office"),
        ("Plans 2024–2025", "plans-2024-2025"),
        (" What’s new_today? ", "whats-new-today"),
        ("?!", "untitled"),
    ],
)
def test_slug_file_name_and_link_agree(title, slug):
    assert slugify(title) == slug
    assert Site({}).create(title) == f"{slug}.md"
    site = Site({"home.md": f"[[{title}|here]]", f"{slug}.md": "Text."})
    assert site.render("home") == f'<p><a href="/{slug}">here</a></p>'
    assert site.broken_links() == []


def test_heading_ids_and_sidebar():
    site = Site({"offices.md": "## Zürich\n\n## Zurich"})
    assert site.render("offices") == '<h2 id="zurich">Zürich</h2>\n<h2 id="zurich-2">Zurich</h2>'
    assert site.contents("offices") == [("Zürich", "/offices#zurich"), ("Zurich", "/offices#zurich-2")]


def test_links_to_accented_sections():
    site = Site({"home.md": "[[São Paulo#Refeições|meals]]", "sao-paulo.md": "# SP\n\n## Refeições\n\n[[#Refeicoes|up]]"})
    assert site.render("home") == '<p><a href="/sao-paulo#refeicoes">meals</a></p>'
    assert site.broken_links() == []


def test_an_existing_page_is_not_created_twice():
    with pytest.raises(FileExistsError):
        Site({"zurich-office.md": "# Zürich office"}).create("Zürich office")


def test_missing_targets_are_still_broken():
    site = Site({"home.md": "# Home\n\n[[Malmö]] [[#Genève]] [[#Home]]"})
    assert site.broken_links() == [("home", "Malmö"), ("home", "#Genève")]
