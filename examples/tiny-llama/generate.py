"""Continue each prompt on the command line with the model in model/."""

import sys

from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer


def main() -> None:
    model = LexicodeForCausalLM.from_pretrained("model")
    prompts = LexicodeTokenizer(model.tokenizer)(sys.argv[1:] or [""], padding=True, return_tensors="pt")
    for text in model.generate(**prompts, max_new_tokens=16, do_sample=False, stop=["BOS"]).texts:
        print(text.strip())


if __name__ == "__main__":
    main()
