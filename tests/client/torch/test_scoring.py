import math

import datasets
import lm_eval
import pytest
import torch
from lm_eval.api.instance import Instance
from lm_eval.api.registry import get_model
from lm_eval.api.task import ConfigurableTask

from lexicode.errors import InputError
from lexicode.torch.harness import LexicodeLM
from tests.client.torch.models import batch, wrapped

pytestmark = pytest.mark.usefixtures("project")
LONG = "the dogs went on the bus and the cats walked"


@pytest.fixture
def model(tiny):
    return wrapped(tiny())


def nats(model, text):
    given = batch(model.tokenizer, [text])
    return model.head(
        model(**given).hidden_states[-1][0, :-1], given["input_ids"][0, 1:], given["modifier_ids"][0, 1:]
    ).sum(1)


def test_a_continuation_scores_as_its_tokens_with_their_modifiers(model):
    scores = model.score(["The dogs", "", "The dogs"], [" went to London", "The Busses", ""], batch_size=2)
    expected = [-nats(model, "The dogs went to London")[2:].sum().item(), -nats(model, "The Busses").sum().item(), 0]
    assert [score.log_probability for score in scores] == pytest.approx(expected, abs=1e-4)


# An untrained head spreads the phrase's probability over its modifiers, of which encoder 2 has more.
@pytest.mark.parametrize(("encoder", "least"), [(1, -3), (2, -5)])
def test_a_token_that_spans_the_seam_is_scored_given_its_start(tiny, encoder, least):
    model = wrapped(tiny(encoder=encoder))
    model.head.row_bias.data[model.tokenizer.lookup("ice cream").row] = 20
    phrase, other = model.score("the ice", [" cream", " dogs"])
    assert least < phrase.log_probability <= 0
    difference = nats(model, "the ice dogs").sum() - nats(model, "the ice cream").sum()
    assert phrase.log_probability - other.log_probability == pytest.approx(difference.item(), abs=1e-3)


@pytest.mark.parametrize("profile", [{}, {"attach": True}])
def test_wherever_a_text_is_cut_its_end_is_at_most_certain(tiny, profile):
    text = "On the Busses."
    scores = wrapped(tiny(**profile)).score([text[:cut] for cut in range(14)], [text[cut:] for cut in range(14)])
    assert all(-math.inf < score.log_probability <= 1e-5 for score in scores)


def test_is_greedy_says_whether_the_model_would_write_it(model, tiny):
    model.head.row_bias.data[tiny().lookup("bus").row] = 20
    model.head.value_bias.data[model.head.embedding.starts[[d.name for d in tiny().dimensions].index("space")] + 1] = 20
    [written] = model.generate(**batch(tiny(), ["The dogs"]), do_sample=False, heal=False, max_new_tokens=1).completions
    assert [score.is_greedy for score in model.score("The dogs", [written, " went"])] == [True, False]


def test_a_long_context_loses_its_start_and_a_long_text_is_read_in_windows(model):
    assert model.score(LONG, " on", max_length=4) == model.score("London" + LONG[3:], " on", max_length=4)
    assert model.score(LONG, " on", max_length=4) != model.score(LONG, " on")
    assert model.log_probability(LONG) == pytest.approx(-nats(model, LONG).sum().item(), abs=1e-3)
    for parameter in (model.body.norm.weight,):  # With no context to lose, windows change nothing.
        parameter.data.zero_()
    assert model.log_probability(LONG, max_length=3) == pytest.approx(model.log_probability(LONG), abs=1e-3)
    with pytest.raises(InputError, match="max_length"):
        model.score("the", " " + LONG, max_length=4)


def test_lm_eval_evaluates_a_saved_model(model, tiny, tmp_path):
    model.head.row_bias.data[tiny().lookup("bus").row] = 10
    model.save_pretrained(tmp_path)
    harnessed = get_model("lexicode").create_from_arg_string(
        f"pretrained={tmp_path}", {"batch_size": "2", "device": "cpu"}
    )
    documents = datasets.Dataset.from_dict(
        {"text": ["the", "a"], "choices": [["dog", "bus"], ["bus", "cat"]], "gold": [1, 0]}
    )
    config = {"task": "words", "custom_dataset": lambda **_: {"test": documents}, "test_split": "test"}
    config |= {
        "output_type": "multiple_choice",
        "doc_to_text": "text",
        "doc_to_choice": "choices",
        "doc_to_target": "gold",
    }
    results = lm_eval.simple_evaluate(
        harnessed,
        tasks=[ConfigurableTask(config=config)],
        bootstrap_iters=0,
        task_manager=lm_eval.tasks.TaskManager(include_defaults=False),
    )
    assert results["results"]["words"]["acc,none"] == 1


@torch.no_grad()
def test_lm_eval_gets_whole_texts_scored_and_answers_cut_at_their_stop(model, tiny):
    harnessed = LexicodeLM(model)
    assert harnessed.loglikelihood_rolling([Instance("loglikelihood_rolling", {}, (LONG,), 0)]) == [
        model.log_probability(LONG)
    ]
    [whole] = model.generate(**batch(tiny(), ["The dogs"]), do_sample=False, max_new_tokens=6).completions
    request = Instance("generate_until", {}, ("The dogs", {"until": [whole[4:6]], "max_gen_toks": 6}), 0)
    assert harnessed.generate_until([request]) == [whole.partition(whole[4:6])[0]]
