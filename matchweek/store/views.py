"""The SQL views that analysts may rely on (docs/api.md). The tables under them can change."""

from collections.abc import Sequence

from matchweek.store.rows import FACTS

VIEW_NAMES = ("matches", "ratings_history", "forecasts")


def definitions(rating_columns: Sequence[str]) -> list[str]:
    """The CREATE VIEW statements, given the rating table's columns."""
    sides = "JOIN club home ON home.id = m.home_id JOIN club away ON away.id = m.away_id"
    return [
        f"""CREATE VIEW matches AS
        SELECT m.id AS match_id, m.league, m.season, m.stage, home.name AS home, away.name AS away,
               m.home_id, m.away_id, {", ".join(f"m.{fact}" for fact in FACTS)}
        FROM league_match m {sides} WHERE NOT m.withdrawn""",
        f"""CREATE VIEW ratings_history AS
        SELECT club.name AS club, r.club_id, r.match_id, m.league, m.season, m.date,
               iif(r.club_id = m.home_id, 'home', 'away') AS venue,
               iif(r.club_id = m.home_id, away.name, home.name) AS opponent,
               iif(r.club_id = m.home_id, m.home_goals, m.away_goals) AS goals_for,
               iif(r.club_id = m.home_id, m.away_goals, m.home_goals) AS goals_against,
               {", ".join(f"r.{column}" for column in rating_columns)}
        FROM rating r JOIN league_match m ON m.id = r.match_id JOIN club ON club.id = r.club_id {sides}""",
        f"""CREATE VIEW forecasts AS
        SELECT f.id AS forecast_id, m.id AS match_id, m.league, m.season, m.date, m.kickoff,
               home.name AS home, away.name AS away, m.status, m.home_goals, m.away_goals,
               f.made_at, f.live, f.model_id, f.level, f.best, f.p_home, f.p_draw, f.p_away,
               f.home_xg, f.away_xg, f.p_over, f.p_both_score
        FROM forecast f JOIN league_match original ON original.id = f.match_id
        JOIN league_match m ON m.id = coalesce(original.replaced_by, original.id) {sides}""",
    ]
