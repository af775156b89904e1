//! The graph of models that paths are chosen from.

use std::ops::Range;
use std::rc::Rc;

use super::goals::Goal;
use crate::generate::{Choice, Model, Move};
use crate::traverse::trace_back;

/// The node that the starts lead from.
pub(super) const ROOT: usize = 0;

pub(crate) struct Node {
    /// `None` for the root, and after a step in which the chart's code panicked.
    pub model: Option<Box<dyn Model>>,
    pub edges: Range<usize>,
    /// The edge that found it. These edges lead from the root to this very model.
    pub via: usize,
    /// Equal for nodes that count as one state to reach.
    pub place: u64,
    /// Whether a path may end here.
    pub ending: bool,
    pub handles: u32,
    pub depth: usize,
    pub expanded: bool,
}

pub(crate) enum Act {
    Begin(Vec<Choice>),
    Send(Move),
}

pub(crate) struct Link {
    pub from: usize,
    pub to: usize,
    pub act: Act,
    pub took: Rc<[usize]>,
    pub refused: bool,
    /// What a tour must cover, by number.
    pub goals: Rc<[usize]>,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub nodes: Vec<Node>,
    pub edges: Vec<Link>,
    pub goals: Vec<Goal>,
    /// The effort that it took.
    pub spent: u64,
    /// An edge in which the chart's code panicked.
    pub panic: Option<usize>,
    /// What was left out.
    pub notes: Vec<String>,
}

impl Survey {
    /// The edges that found a node.
    pub(super) fn trail(&self, node: usize) -> Vec<usize> {
        let via = |node: usize| (node != ROOT).then(|| self.nodes[node].via);
        trace_back(via(node), &|edge| via(self.edges[edge].from))
    }

    /// Adds a node with no model.
    pub(super) fn blank(&mut self) -> usize {
        let via = self.edges.len();
        let node = Node {
            model: None,
            edges: 0..0,
            via,
            place: 0,
            ending: false,
            handles: 0,
            depth: 0,
            expanded: false,
        };
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}
