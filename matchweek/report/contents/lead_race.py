"""Choosing the race that the email has a chart of."""

from matchweek.football.season.bands import Band
from matchweek.report.contents.issue import LeagueSection, ReportContents
from matchweek.report.contents.top_story import TopStory
from matchweek.report.pictures.chart import Chart
from matchweek.report.pictures.race_charts import league_race


def lead_race(contents: ReportContents, story: TopStory) -> tuple[LeagueSection, Band, Chart] | None:
    """The race that the top story is about, with its chart. Failing that it is the first race that has one."""
    current = [section for section in contents.sections if not section.warning]
    for section in sorted(current, key=lambda section: section.league is not story.competition):
        bands = section.drawn_bands
        if section.league is story.competition and story.band in bands:
            bands = sorted(bands, key=lambda band: band is not story.band)
        for band in bands:
            chart = league_race(section, band)
            if chart:
                return section, band, chart
    return None
