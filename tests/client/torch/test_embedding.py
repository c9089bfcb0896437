import pickle

import numpy as np
import pytest
import torch

from lexicode.errors import DecodeError, InputError, MismatchError
from lexicode.torch import Embedding, SyntheticDimensions

pytestmark = pytest.mark.usefixtures("project")


def tokens(tokenizer, text):
    encoding = tokenizer.encode(text)
    return torch.tensor(encoding.ids), torch.tensor(encoding.modifiers)


def test_a_bundle_sets_one_synthetic_dimension_for_each_feature(tiny):
    synthetic = SyntheticDimensions.of(tiny())
    encoding = tiny().encode("bus Busses")
    bare, modified = synthetic.vectors(tiny(), encoding.ids, encoding.modifiers)
    assert not bare.any()
    expected = {"inflection=N", "inflection=PL", "variant=1", "space=leading", "case=first"}
    assert set(np.array(synthetic.names)[modified == 1]) == expected


def test_fixed_modifiers_are_coordinates_that_training_leaves_alone(tiny):
    embedding = Embedding(tiny(), 64, spelling=False)
    assert [name for name, _ in embedding.named_parameters()] == ["weight"]
    ids, modifiers = tokens(tiny(), " Busses")
    added = (embedding(ids, modifiers) - embedding.weight[ids])[0]
    features = SyntheticDimensions.of(tiny()).vectors(tiny(), ids, modifiers)[0]
    assert added.nonzero().flatten().tolist() == features.nonzero()[0].tolist()


@pytest.mark.parametrize("modifiers", ["fixed", "learned"])
@pytest.mark.parametrize("width", [8, 64])
def test_different_tokens_of_one_row_have_different_vectors(tiny, modifiers, width):
    tokenizer = tiny(attach=True)
    embedding = Embedding(tokenizer, width, modifiers=modifiers)
    texts = ["bus", " bus", "Bus", "buses", "busses", "bused", "the bus", "on the bus.", "ꙮ", "ꙭ"]
    vectors = torch.cat([embedding(*tokens(tokenizer, text)) for text in texts])
    assert len(vectors.unique(dim=0)) == len(vectors) == len(texts)


def test_with_spelling_a_row_learns_from_rows_that_end_alike(tiny, tiny_release):
    embedding = Embedding(tiny(), 512, release=tiny_release)
    embedding(*tokens(tiny(), "cancellation")).sum().backward()
    with torch.no_grad():
        embedding.spelling_weight += embedding.spelling_weight.grad
    learned = embedding.rows() - embedding.weight
    assert learned[tiny().lookup("internationalization").row].any()
    assert not learned[tiny().lookup("bus").row].any()


def test_weights_of_another_table_are_refused_with_both_digests(tiny):
    trained, other = tiny(), tiny(languages=["en"])
    with pytest.raises(MismatchError, match=f"{trained.digest}.*{other.digest}"):
        torch.nn.Sequential(Embedding(other, 8)).load_state_dict(
            torch.nn.Sequential(Embedding(trained, 8)).state_dict()
        )


def test_tokens_that_are_not_the_tables_are_refused(tiny):
    embedding = Embedding(tiny(), 8)
    with pytest.raises(DecodeError, match=tiny().digest):
        embedding(torch.tensor([tiny().vocab_size]), torch.tensor([0]))
    with pytest.raises(InputError, match="shape"):
        embedding(torch.tensor([30, 31]), torch.tensor([0]))


def test_a_phrase_is_predicted_like_its_first_word_and_read_like_its_last(tiny):
    embedding, phrase = Embedding(tiny(), 8), tokens(tiny(), "ice cream")
    for vector, word in ((embedding.rows()[phrase[0]], "ice"), (embedding(*phrase), "cream")):
        [gradient] = torch.autograd.grad(vector.sum(), embedding.weight)
        rows = tokens(tiny(), word)[0][0 if word == "ice" else -1]
        assert set(gradient.any(1).nonzero().flatten().tolist()) == {int(phrase[0]), int(rows)}


def test_loaded_features_take_effect_and_weights_without_end_words_use_none(tiny):
    embedding = Embedding(tiny(), 8)
    embedding.spelling_weight.data.normal_()
    embedding.rows()
    saved = {name: tensor.clone() for name, tensor in embedding.state_dict().items() if name != "end_words"}
    saved["spelling"].fill_(1)
    embedding.load_state_dict(saved)
    torch.testing.assert_close(embedding.rows(), embedding.weight + embedding.spelling_weight[1])


def test_a_module_can_be_pickled_for_another_process(tiny):
    embedding, given = Embedding(tiny(), 8), tokens(tiny(), "The ice cream")
    torch.testing.assert_close(pickle.loads(pickle.dumps(embedding))(*given), embedding(*given))
