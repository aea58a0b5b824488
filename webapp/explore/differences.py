"""Which words of two stories differ."""

from difflib import SequenceMatcher

from demn.text.story import Story

Marked = list[list[tuple[str, bool]]]  # sentences of words, each with whether it differs
ALIKE = 0.4  # with less in common than this they are two stories, and nothing is marked


def mark(first: Story, second: Story) -> tuple[Marked, Marked]:
    old, new = ([text.split() for text in (*s.plot, *s.endings)] for s in (first, second))
    words = [[word for sentence in story for word in sentence] for story in (old, new)]
    matcher = SequenceMatcher(None, words[0], words[1], autojunk=False)

    def marked(story: list[list[str]], side: int) -> Marked:
        same = {block[side] + n for block in matcher.get_matching_blocks() for n in range(block[2])}
        differs = (n not in same and matcher.ratio() >= ALIKE for n in range(len(words[side])))
        return [[(word, next(differs)) for word in sentence] for sentence in story]

    return marked(old, 0), marked(new, 1)
