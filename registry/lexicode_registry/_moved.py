"""Where the modules of earlier versions are now. Their old names still import."""

MOVED = {
    "accounts": "people.accounts",
    "audit": "people.audit",
    "backups": "admin.backups",
    "cluster": "store.cluster",
    "community": "people.models",
    "database": "store.database",
    "keys": "store.keys",
    "minting": "store.minting",
    "models": "store.models",
    "paging": "support.paging",
    "refusals": "support.refusals",
    "server.gate": "server.middleware",
    "server.lane": "service.lookups",
    "server.limits": "service.limits",
    "startup": "admin.startup",
    "web.tables": "service.tokenizers",
}
