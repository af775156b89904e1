//! `cargo chartcheck`.

#![forbid(unsafe_code)]

mod cargo;
mod draw;
mod init;
mod output;
mod owner;
mod records;
mod replayer;
mod report;
mod saved;
mod simulate;
mod source;
mod steps;

use std::process::ExitCode;

use clap::Parser;

/// Coverage reports, diagrams and saved failures for chartcheck's model tests.
#[derive(Parser)]
#[command(name = "cargo-chartcheck", bin_name = "cargo chartcheck", version)]
#[command(
    after_help = "Exit status: 0 if all is well, 1 if a check failed, 2 if the command could not do its job."
)]
enum Command {
    /// Merge the records that the tests left, and report their coverage
    Report(report::Report),
    /// Draw a chart, from the records of its tests or from its source
    Draw(draw::Draw),
    /// Print a saved failure
    Show(saved::Show),
    /// Run a saved failure through the test that owns it
    Replay(saved::Replay),
    /// Play steps on a chart alone, and print what each does
    Simulate(simulate::Runs),
    /// Print a module of Rust tests that play a saved failure, a suite or some steps
    Export(simulate::Runs),
    /// List the saved failures that are stale or now pass, and delete them if told to
    Prune(saved::Prune),
    /// Write a test file for an XState chart
    Init(init::Init),
    /// Delete the records in the target folder, including those of tests that are gone
    Clean,
}

/// How a command that did its job ended.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Passed,
    Failed,
}

/// An error is the reason why a command could not do its job.
type Result<T = Verdict> = std::result::Result<T, String>;

fn main() -> ExitCode {
    // Cargo passes the subcommand's own name first.
    let arguments = std::env::args_os().enumerate();
    let arguments = arguments.filter(|(nth, word)| !(*nth == 1 && word == "chartcheck"));
    let result = match Command::parse_from(arguments.map(|(_, word)| word)) {
        Command::Report(report) => report.run(),
        Command::Draw(draw) => draw.run(),
        Command::Show(show) => show.run(),
        Command::Replay(replay) => replay.run(),
        Command::Simulate(runs) => runs.simulate(),
        Command::Export(runs) => runs.export(),
        Command::Prune(prune) => prune.run(),
        Command::Init(init) => init.run(),
        Command::Clean => records::clean(),
    };
    match result {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            output::complain("error", &error);
            ExitCode::from(2)
        }
    }
}
