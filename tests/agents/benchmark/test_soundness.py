from soccero_agents.benchmark.offences import study_offences
from soccero_agents.benchmark.soundness import among_equals
from soccero_gym import Game, Rules


def test_soundness_sees_a_rule_only_where_it_is_on():
    basic, fouls = (among_equals("medium", rules, 100, 0, 1) for rules in (Rules.basic(), Rules.basic(fouls=True)))
    assert (basic["uses"]["fouls"], fouls["uses"]["fouls"] > 0.2) == (0, True)
    assert basic["home_points"]["low"] < 0.5 < basic["home_points"]["high"]


def test_each_finding_is_that_offence_in_its_position():
    findings = study_offences(Rules.basic(), count=30, trials=2)
    assert [each.offence for each in findings] == ["hand ball", "carrying", "position", "sandglass"]
    for finding in findings[:3]:
        game = Game.from_state(finding.game)
        game.infringe(finding.action)
        assert finding.offence.replace(" ", "_") in game.last_events
