from tests.review.conftest import database, postgres, url

__all__ = ["database", "postgres", "url"]
