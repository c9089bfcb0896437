"""The Lexicode registry: the catalogue in Postgres, its releases, and the service around them."""

from lexicode.support.aliases import keep_importable
from lexicode_registry._moved import MOVED

keep_importable(__name__, MOVED)
