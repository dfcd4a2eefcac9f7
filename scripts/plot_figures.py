"""Draw the figures of one plot_ rule."""

from nearkin.config.settings import FigureSettings
from nearkin.figures.draw import draw_figures
from nearkin.jobs.script import Job, run


def main(job: Job) -> None:
    figures = job.request.job.removeprefix("plot_")
    draw_figures(figures, job.inputs, job.settings(FigureSettings), job.folder)


if __name__ == "__main__":
    run(main)
