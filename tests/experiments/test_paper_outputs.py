import ir_measures
import numpy as np
import pytest
from ir_measures import AP, P, nDCG

import sketchseek
from sketchseek import ConfigError, ExperimentError, ItemSet, Judgement


def items(**columns):
    rng, labels = np.random.default_rng(0), np.arange(200) % 4
    features = rng.normal(size=(4, 20))[labels] + 1.5 * rng.normal(size=(200, 20))
    splits = np.repeat(["queries", "database"], [20, 180])
    return ItemSet({"image": features}, labels, splits=splits, **columns)


def run(settings, **options):
    common = {
        "dataset": items(),
        "protocol": {},
        "pipelines": {"lsh": {"hasher": "lsh"}, "exact": {"representation": "features"}},
        "sweep": {"hasher.bits": [12]},
        "pictures": [],
    }
    return sketchseek.run("hashing", settings=common | settings, **options)


def test_trec_files_give_other_tools_the_same_figures(tmp_path):
    names = [f"photo #{n}\t100%" for n in range(200)]
    judgements = [Judgement(names[20 + n % 4 :: 4], names[21 + n % 4 :: 8]) for n in range(20)]
    data = items(names=names, judgements=[*judgements, *[None] * 180])
    peers = {"map": AP @ 50, "precision": P @ 50, "ndcg": nDCG @ 50}
    metrics = [{"name": name, "k": 50, "ties": "order"} for name in peers]
    results = run({"dataset": data, "metrics": metrics, "trec": 50}, out=tmp_path)
    qrels = list(ir_measures.read_trec_qrels(str(tmp_path / "trec/hashing.qrels")))
    assert (len(qrels), qrels[0].query_id) == (20 * 45, "photo%20%230%09100%25")
    for pipeline, file in (("lsh", "lsh-bits-12"), ("exact", "exact")):
        ranked = list(ir_measures.read_trec_run(str(tmp_path / f"trec/hashing-{file}.run")))
        theirs = ir_measures.calc_aggregate(peers.values(), qrels, ranked)
        ours = [row["value"] for row in results.rows() if row["pipeline"] == pipeline]
        assert (len(ranked), ours) == (1000, pytest.approx([theirs[m] for m in peers.values()]))


def test_trec_files_are_bounded(monkeypatch):
    with pytest.raises(ConfigError, match="how many results"):
        run({"trec": True})
    monkeypatch.setattr("sketchseek.experiments.trec.MAX_LINES", 999)
    with pytest.raises(ExperimentError, match="over 999 lines of ranking") as raised:
        run({"trec": 50})
    assert len(raised.value.results.rows()) == 2


def test_curves_do_not_depend_on_the_batches(monkeypatch):
    settings = {"metrics": ["pr-curve", {"name": "pr-curve", "by": "radius"}], "seeds": 2}
    whole = run(settings, cache=False).curve_rows()
    monkeypatch.setattr("sketchseek.experiments.retrieval_stages.SCORES_AT_ONCE", 400)
    assert run(settings, cache=False).curve_rows() == [pytest.approx(row) for row in whole]
    last = [row for row in whole if "radius" in row["metric"]][-1]
    assert (last["pipeline"], last["recall"], last["precision"]) == ("lsh", 1, 0.25)


def test_the_report_names_its_rule_chance_conventions_and_sources(tmp_path):
    metrics = [{"name": "map", "k": 9, "divide_by": "retrieved"}]
    pipelines = {name: {"hasher": name} for name in ("itq", "cca-itq", "sdh")}
    results = run({"metrics": metrics, "pipelines": pipelines}, out=tmp_path)
    for name in ("report.html", "tables.md", "tables.tex"):
        text = (tmp_path / name).read_text("utf-8")
        for words in ("is relevant if", "Chance is 0.250", "most hashing papers", "their orders"):
            assert words in text
    keys = [line for line in results.references.splitlines() if line.startswith("@")]
    assert [key.split("{")[1][:4] for key in keys] == ["gong", "shen", "mcsh"]


def test_a_hasher_of_one_view_says_why_it_cannot_cross_views():
    [features] = items().views.values()
    data = ItemSet({"image": features, "text": features[:, :5]}, items().labels)
    with pytest.raises(ExperimentError, match="cannot encode the view 'text'"):
        run({"dataset": data, "protocol.query": "text", "pipelines": {"itq": {"hasher": "itq"}}})
