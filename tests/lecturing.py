"""Small model-written inputs for the lecture's models, and a tiny BERT."""

import torch

from demn.lecture.questions import Puzzle
from webapp.lecture.examples import EXAMPLES

MILK = Puzzle(*EXAMPLES["memnet"][0].fields)

BABI = """\
1 Mary went to the office.
2 John moved to the garden.
3 Where is Mary? \toffice\t1
4 John took the apple there.
5 John journeyed to the hallway.
6 Where is the apple? \thallway\t4 5
1 Sandra travelled to the bedroom.
2 Daniel went back to the bathroom.
3 Where is Daniel?\tbathroom\t2
"""

GAP = """\
ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL
1\tAna met Bob. Then she left.\tshe\t18\tAna\t0\tTRUE\tBob\t8\tFALSE\t
2\tAna met Bob in Köln. He left.\tHe\t21\tAna\t0\tFALSE\tBob\t8\tTRUE\t
"""


def save_tiny_bert(folder):
    """A random BERT of five layers, as `transformers` saves it. Gives it and its tokenizer."""
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Ana", "met", "Bo", "##b", "."]
    tokenizer = BertTokenizer({piece: n for n, piece in enumerate(pieces)}, do_lower_case=False)
    shape = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 24}
    bert = BertForMaskedLM(BertConfig(vocab_size=10, num_hidden_layers=5, **shape)).eval()
    torch.manual_seed(0)
    for parameter in bert.parameters():
        parameter.data = 0.4 * torch.randn_like(parameter)
    bert.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return bert, tokenizer
