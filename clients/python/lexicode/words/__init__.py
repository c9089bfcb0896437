"""The one model of a word, which the compiler, the dictionary, `adapt`, the registry and the recipes share.

| module | owns |
|---|---|
| `tags` | what a language tag means, and which held language a tag or a name finds |
| `features` | inflections: bundles of UniMorph features, and the cells that they name |
| `casing` | letter case |
| `variants` | the other ways in which a listed spelling is typed |
| `order` | which reading of a spelling comes first, within a language and among languages |
| `listing` | a language's units and spellings, as its release lists them |
"""
