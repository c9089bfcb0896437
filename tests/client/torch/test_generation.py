import pickle

import pytest
import torch
from transformers import GenerationConfig, RepetitionPenaltyLogitsProcessor, TextIteratorStreamer

from lexicode.errors import InputError
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer
from tests.client.torch.models import BODIES, TEXTS, batch, stock, wrapped

pytestmark = pytest.mark.usefixtures("project")
GREEDY = {"do_sample": False, "heal": False, "max_new_tokens": 6}


@pytest.fixture
def model(tiny):
    return wrapped(tiny())


@pytest.fixture
def prompt(tiny):
    return batch(tiny(), ["The dogs"])


def new_rows(model, prompt, **options):
    return model.generate(**prompt, **options).input_ids[0, prompt["input_ids"].shape[1] :].tolist()


@pytest.mark.parametrize("name", BODIES)
def test_a_padded_batch_with_a_cache_generates_what_full_passes_would(tiny, name):
    model = wrapped(tiny(), BODIES[name])
    together = model.generate(**batch(tiny()), **GREEDY, stop=[]).texts
    assert together == [
        model.generate(**batch(tiny(), [t]), **GREEDY, stop=[], use_cache=False).texts[0] for t in TEXTS
    ]


def test_do_sample_chooses_between_greedy_and_sampling(model, prompt):
    greedy = new_rows(model, prompt, temperature=0, heal=False, max_new_tokens=6)
    assert new_rows(model, prompt, **GREEDY, temperature=0.7) == greedy
    assert new_rows(model, prompt, generation_config=GenerationConfig(max_new_tokens=6), heal=False) == greedy
    assert new_rows(model, prompt, **GREEDY | {"do_sample": True}, top_k=0) != greedy


def test_max_length_counts_the_prompt(model, prompt):
    assert model.generate(**prompt, max_length=7, heal=False, stop=[]).input_ids.shape == (1, 7)
    assert len(new_rows(model, prompt, **GREEDY, max_length=4)) == 6


def test_it_stops_at_eos_token_id_but_not_before_min_new_tokens(model, prompt):
    [first, *_] = new_rows(model, prompt, **GREEDY)
    assert new_rows(model, prompt, **GREEDY, eos_token_id=[first, 2]) == [first]
    model.head.row_bias.data[model.tokenizer.controls["EOS"]] = 99
    assert len(new_rows(model, prompt, **GREEDY)) == 1
    assert len(new_rows(model, prompt, **GREEDY, min_new_tokens=3)) == 4


def test_a_finished_sequence_is_filled_with_pad_token_id(model, tiny):
    rows = model.generate(**batch(tiny()), **GREEDY).input_ids
    made = model.generate(**batch(tiny()), **GREEDY, eos_token_id=rows[0, -6], pad_token_id=9)
    assert made.input_ids[0, -5:].tolist() == [9] * 5 and made.input_ids[1, 0] == 9
    assert made.texts[1].startswith(TEXTS[1])


def test_repetition_penalty_is_transformers_own(model, prompt):
    model.head.row_bias.data[prompt["input_ids"][0, -1]] = 2
    made = model.generate(**prompt, **GREEDY, repetition_penalty=9.0)
    logits = model.head.row_logits(model(made.input_ids, made.modifier_ids).hidden_states[-1])
    for place in range(3, 9):
        penalized = RepetitionPenaltyLogitsProcessor(9.0)(made.input_ids[:, :place], logits[:, place - 1])
        assert made.input_ids[0, place] == penalized.argmax()
    assert made.texts != model.generate(**prompt, **GREEDY).texts


def test_a_stop_string_may_span_tokens_and_start_in_the_prompt(model, prompt):
    made = model.generate(**prompt, **GREEDY)
    first, second, *_ = model.tokenizer.decode_stream(zip(made.input_ids[0, 3:], made.modifier_ids[0, 3:], strict=True))
    for stop, expected in (
        (first + second[0], first + second),
        ("dogs" + first, first),
        ("The d", made.completions[0]),
    ):
        assert model.generate(**prompt, **GREEDY, stop_strings=stop, tokenizer=object()).completions == [expected]


def test_each_prompt_gives_num_return_sequences(model, tiny):
    made = model.generate(**batch(tiny()), do_sample=True, num_return_sequences=3, max_new_tokens=3)
    assert [text.removesuffix(end) for text, end in zip(made.texts, made.completions, strict=True)] == sorted(
        TEXTS * 3, key=TEXTS.index
    )
    assert len(set(made.texts)) == 6


def test_decoding_is_greedy_unless_sampling_is_asked_for(model, tiny):
    greedy = model.generate(**batch(tiny()), do_sample=False, max_new_tokens=5).texts
    assert model.generate(**batch(tiny()), max_new_tokens=5).texts == greedy
    with pytest.warns(UserWarning, match="do_sample=True"):
        assert model.generate(**batch(tiny()), max_new_tokens=5, temperature=3.0).texts == greedy


def test_the_completion_has_what_healing_added(model, tiny):
    model.head.row_bias.data[tiny().lookup("học sinh").row] = 50
    made = pickle.loads(pickle.dumps(model.generate(**batch(tiny(), ["học"]), do_sample=False, max_new_tokens=1)))
    [text] = made.texts
    assert made.completions[0].startswith(" sinh") and text == "học" + made.completions[0]


@pytest.mark.parametrize("skip_prompt", [False, True])
def test_a_text_streamer_gets_the_text(model, tiny, skip_prompt):
    model.head.row_bias.data[tiny().lookup("học sinh").row] = 50
    streamer = TextIteratorStreamer(LexicodeTokenizer(tiny()), skip_prompt, timeout=1)
    made = model.generate(**batch(tiny(), ["học"]), max_new_tokens=3, streamer=streamer)
    assert "".join(streamer) == (made.completions[0] if skip_prompt else "<|BOS|>" + made.texts[0])


def test_another_streamer_gets_the_rows(model, prompt):
    class Collecting(list):
        put = list.append

        def end(self):
            self.append(None)

    rows = model.generate(**prompt, **GREEDY, streamer=(seen := Collecting())).input_ids
    assert seen.pop() is None and torch.equal(torch.column_stack(seen), rows)


def test_the_models_generation_config_is_kept_saved_and_obeyed(tiny, tmp_path, prompt):
    llama = stock("llama")
    llama.generation_config.update(max_new_tokens=2, do_sample=False, temperature=0.5, eos_token_id=7)
    wrapped(tiny(), llama).save_pretrained(tmp_path)
    model = LexicodeForCausalLM.from_pretrained(tmp_path)
    assert model.generation_config.eos_token_id == tiny().controls["EOS"]
    assert new_rows(model, prompt, heal=False) == new_rows(model, prompt, **GREEDY)[:2]
    assert len(new_rows(model, prompt, heal=False, generation_config=GenerationConfig(max_new_tokens=3))) == 3


def test_a_carried_model_stops_at_the_same_word(tiny, tiny_release):
    model = wrapped(tiny(languages=["en"]))
    model.generation_config.eos_token_id = [tiny(languages=["en"]).lookup("table").row]
    assert model.carry(tiny(), tiny_release).generation_config.eos_token_id == [tiny().lookup("table").row]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_beams": 4}, "num_beams.*score"),
        ({"generation_config": GenerationConfig(do_sample=True, min_p=0.1)}, "min_p.*top_p"),
        ({"logits_processor": [print]}, "logits_processor.*Sampler"),
        ({"max_tokens": 5}, "max_tokens"),
        ({"max_length": 3}, "max_length"),
        ({"eos_token_id": 128001}, "eos_token_id"),
        ({"do_sample": False, "num_return_sequences": 2}, "num_return_sequences"),
        ({"stop": ["END"]}, "END"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(model, prompt, options, message):
    with pytest.raises(InputError, match=message):
        model.generate(**prompt, **options)


def test_an_option_that_is_switched_off_is_taken(model, prompt):
    assert new_rows(model, prompt, **GREEDY, num_beams=1, output_scores=False) == new_rows(model, prompt, **GREEDY)
