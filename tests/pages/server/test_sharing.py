import pytest

from pages.server.sharing import NO_NETWORK, ONLY_HERE, reachable

LINK = "http://localhost:8501/lessons/lesson-kfold.html?k=5"


def test_a_local_link_takes_the_computers_address_on_the_network():
    link, advice, works = reachable(LINK, "0.0.0.0", ["192.168.1.7", "10.0.0.2"])
    assert link == "http://192.168.1.7:8501/lessons/lesson-kfold.html?k=5" and works
    assert "try 10.0.0.2" in advice


@pytest.mark.parametrize(
    ("listening_on", "addresses", "advice"), [("127.0.0.1", ["192.168.1.7"], ONLY_HERE), (None, [], NO_NETWORK)]
)
def test_a_link_that_no_phone_can_reach_says_what_to_do(listening_on, addresses, advice):
    assert reachable(LINK, listening_on, addresses) == (LINK, advice, False)


def test_a_public_link_stays_as_it_is():
    link = "https://stats.example/foldwise/lessons/"
    assert reachable(link, "127.0.0.1", ["192.168.1.7"]) == (link, "", True)
