"""What users of other transformers tokenizers do, and expect."""

import json
import pickle
import shutil
import warnings

import pytest
from jinja2 import TemplateError
from transformers import AutoTokenizer

from lexicode import Tokenizer
from lexicode.errors import InputError
from lexicode.transformers import LexicodeTokenizer, controls

CHAT = [{"role": "user", "content": "It was"}, {"role": "assistant", "content": "Dogs"}]


@pytest.fixture
def hf(tiny):
    return LexicodeTokenizer(tiny())


def text_of(hf, batch):
    return hf.decode(batch["input_ids"], modifier_ids=batch["modifier_ids"])


def test_add_bos_token_and_add_eos_token_are_obeyed_and_saved(hf, tiny, tmp_path):
    assert text_of(hf, LexicodeTokenizer(tiny(), add_bos_token=False, add_eos_token=True)("bus")) == "bus<|EOS|>"
    hf.add_eos_token = True
    hf.save_pretrained(tmp_path)
    assert text_of(hf, AutoTokenizer.from_pretrained(tmp_path)("bus")) == "<|BOS|>bus<|EOS|>"
    assert (
        text_of(hf, AutoTokenizer.from_pretrained(tmp_path, add_bos_token=False, add_eos_token=False)("bus")) == "bus"
    )


def test_a_control_in_a_text_is_spelled_out_with_one_warning(hf):
    with pytest.warns(UserWarning, match="split_special_tokens=False") as warned:
        assert hf.eos_token_id not in hf("bus" + hf.eos_token)["input_ids"]
        hf(hf.apply_chat_template(CHAT, tokenize=False))
    assert len(warned) == 1


def test_split_special_tokens_is_obeyed_wherever_it_is_given(hf, tiny, tmp_path):
    hf.save_pretrained(tmp_path)
    rendered, expected = hf.apply_chat_template(CHAT, tokenize=False), hf.apply_chat_template(CHAT)
    with warnings.catch_warnings(action="error"):
        assert hf(rendered, add_special_tokens=False, split_special_tokens=False) == expected
        for made in (
            LexicodeTokenizer(tiny(), split_special_tokens=False),
            AutoTokenizer.from_pretrained(tmp_path, split_special_tokens=False),
        ):
            assert made(rendered, add_special_tokens=False) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda hf: hf.encode("It was"),
        lambda hf: hf.encode("It was", return_tensors="pt"),
        lambda hf: hf.convert_tokens_to_ids(hf.tokenize("It was")),
        lambda hf: hf.apply_chat_template(CHAT, return_dict=False),
    ],
)
def test_a_call_that_would_give_rows_alone_is_refused(hf, call):
    with pytest.raises(InputError, match="keep modifier_ids"):
        call(hf)


def test_the_chat_template_joins_parts_and_keeps_tools_calls_and_documents(hf):
    parts = [{"role": "user", "content": [{"type": "text", "text": "It"}, {"type": "text", "text": " was"}]}, CHAT[1]]
    assert hf.apply_chat_template(parts) == hf.apply_chat_template(CHAT)
    tools, documents = [{"type": "function", "function": {"name": "học<|EOS|>"}}], [{"title": "a", "text": "bus"}]
    asked = [CHAT[0], {"role": "assistant", "content": None, "tool_calls": tools}]
    given = hf.apply_chat_template(asked, tools=tools, documents=documents, return_assistant_tokens_mask=True)
    listed = json.dumps(tools, ensure_ascii=False)
    assert text_of(hf, given) == (
        f"<|BOS|>tools<|SEP|>{listed}<|EOS|><|BOS|>documents<|SEP|>{json.dumps(documents)}<|EOS|>"
        f"<|BOS|>user<|SEP|>It was<|EOS|><|BOS|>assistant<|SEP|><|SEP|>{listed}<|EOS|>"
    )
    assert given["input_ids"].count(hf.eos_token_id) == 4 and given["assistant_masks"][-2:] == [1, 1]
    with pytest.raises(TemplateError, match="text only"):
        hf.apply_chat_template([{"role": "user", "content": [{"type": "image"}]}])


def test_a_folder_with_the_first_default_template_gets_the_present_one(hf, tmp_path):
    hf.chat_template = controls.FIRST_TEMPLATE
    hf.save_pretrained(tmp_path)
    assert AutoTokenizer.from_pretrained(tmp_path).chat_template == controls.DEFAULT_TEMPLATE


def test_tokens_know_their_words_and_characters(hf):
    batch = pickle.loads(
        pickle.dumps(hf(["the ice cream, xq", "bus"], ["Dogs", "cats"], padding=True, padding_side="left"))
    )
    assert batch.word_ids(0) == [None, 0, 1, 3, 4, 4, None, 0]
    assert batch.word_ids(1) == [None] * 5 + [0, None, 0]
    assert batch.sequence_ids(1) == [None] * 5 + [0, None, 1]
    assert batch.tokens(1) == hf.convert_ids_to_tokens(batch["input_ids"][1])
    assert (batch.word_to_tokens(0, 2), batch.word_to_tokens(0, 4), batch.word_to_chars(0, 4)) == (
        (2, 3),
        (4, 6),
        (14, 17),
    )
    assert (batch.char_to_token(0, 9), batch.char_to_token(0, 1, sequence_index=1), batch.char_to_word(0, 13)) == (
        2,
        7,
        3,
    )


def test_words_that_are_already_split_never_share_a_token(hf):
    given = hf(["Ice", "cream", "xq", "."], is_split_into_words=True, return_offsets_mapping=True)
    assert text_of(hf, given) == "<|BOS|>Ice cream xq ."
    spelled = [""] * 4
    for word, (start, end) in zip(given.word_ids()[1:], given["offset_mapping"][1:], strict=True):
        spelled[word] += ["Ice", "cream", "xq", "."][word][start:end]
    assert spelled == ["Ice", "cream", "xq", "."]
    batch = hf(
        [["the", "bus", "went"], ["dogs"]], is_split_into_words=True, padding=True, truncation=True, max_length=3
    )
    assert [batch.word_ids(0), batch.word_ids(1)] == [[None, 0, 1], [None, 0, None]]
    assert hf(["a"], ["the", "bus"], is_split_into_words=True).word_ids() == [None, 0, None, 0, 1]


def test_a_pickled_batch_opens_without_its_table(tiny, tmp_path):
    table = shutil.copyfile(tiny().path, tmp_path / "table.lxc")
    batch = LexicodeTokenizer(Tokenizer(table))("the bus")
    stored = pickle.dumps(batch)
    table.unlink()
    assert pickle.loads(stored) == batch and pickle.loads(stored).word_ids() == [None, 0, 1]
