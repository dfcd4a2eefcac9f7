# A rule for each job in src/nearkin/figures/catalogue.py: plot_tuning, plot_elbow and so on.

for plot, figures in FIGURE_JOBS.items():

    rule:
        name:
            f"plot_{plot}"
        input:
            settings(f"plot_{plot}", stage.FigureSettings, figures=figures),
            figure_inputs(figures),
        output:
            *figure_outputs(figures),
        log:
            f"{PLAN.folders(*figures[0].tasks)}/logs/plot_{plot}.log",
        localrule: True
        conda:
            ENVIRONMENT
        shell:
            script("plot_figures")
