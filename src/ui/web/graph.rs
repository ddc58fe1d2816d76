//! Lays out the steps from left to right, a column for each stage.

use std::collections::HashMap;

use serde::Serialize;

use crate::model::plan::{Step, StepId};
use crate::ui::render::graph::stages;

const WIDTH: usize = 184;
const HEIGHT: usize = 48;
const COLUMN_GAP: usize = 40;
const ROW_GAP: usize = 16;
/// More lines than this tell a reader nothing, and each step lists what it depends on.
const MAX_EDGES: usize = 5000;

#[derive(Serialize)]
pub(super) struct StepDiagram {
    width: usize,
    height: usize,
    node_width: usize,
    node_height: usize,
    nodes: Vec<StepBox>,
    edges: Vec<Edge>,
    undrawn: usize,
}

#[derive(Serialize)]
struct StepBox {
    step: StepId,
    x: usize,
    y: usize,
}

#[derive(Serialize)]
struct Edge {
    source: StepId,
    target: StepId,
    path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Cell {
    column: usize,
    row: usize,
}

impl Cell {
    fn x(self) -> usize {
        self.column * (WIDTH + COLUMN_GAP)
    }

    fn y(self) -> usize {
        self.row * (HEIGHT + ROW_GAP)
    }
}

/// `None` if no step depends on another.
pub(super) fn layout(steps: &[Step]) -> Option<StepDiagram> {
    let count: usize = steps.iter().map(|step| step.depends_on.len()).sum();
    if count == 0 {
        return None;
    }

    let cells = place(steps);
    let pairs = steps
        .iter()
        .flat_map(|step| step.depends_on.iter().map(|&source| (source, step.id)));
    let edge = |(source, target)| {
        Some(Edge {
            source,
            target,
            path: path(*cells.get(&source)?, *cells.get(&target)?),
        })
    };
    let node = |step: &Step| {
        cells.get(&step.id).map(|cell| StepBox {
            step: step.id,
            x: cell.x(),
            y: cell.y(),
        })
    };

    Some(StepDiagram {
        width: cells.values().map(|cell| cell.x()).max()? + WIDTH,
        height: cells.values().map(|cell| cell.y()).max()? + HEIGHT + ROW_GAP,
        node_width: WIDTH,
        node_height: HEIGHT,
        nodes: steps.iter().filter_map(node).collect(),
        edges: pairs.take(MAX_EDGES).filter_map(edge).collect(),
        undrawn: count.saturating_sub(MAX_EDGES),
    })
}

/// Each step goes level with the highest that it depends on, or as near below as there is room.
fn place(steps: &[Step]) -> HashMap<StepId, Cell> {
    let mut cells: HashMap<StepId, Cell> = HashMap::new();
    for (column, stage) in stages(steps).into_iter().enumerate() {
        let level = |step: &Step| {
            step.depends_on
                .iter()
                .filter_map(|id| Some(cells.get(id)?.row))
                .min()
        };
        let mut wishes: Vec<_> = stage
            .into_iter()
            .map(|step| (level(step).unwrap_or(0), step.id))
            .collect();
        wishes.sort_unstable();

        let mut free = 0;
        for (wish, id) in wishes {
            let row = wish.max(free);
            cells.insert(id, Cell { column, row });
            free = row + 1;
        }
    }
    cells
}

/// A line that skips a column runs between two rows, so that it never seems to touch a step that it passes.
fn path(source: Cell, target: Cell) -> String {
    let mut x = source.x() + WIDTH;
    let mut y = source.y() + HEIGHT / 2;
    let mut path = format!("M{x} {y}");

    if target.column > source.column + 1 {
        let between_rows = source.y().min(target.y()) + HEIGHT + ROW_GAP / 2;
        path += &bend(x, y, between_rows);
        x = target.x() - COLUMN_GAP;
        y = between_rows;
    }
    path + &bend(x, y, target.y() + HEIGHT / 2)
}

/// Runs level as far as `x`, then curves from `from_y` to `to_y` across the gap between two columns.
fn bend(x: usize, from_y: usize, to_y: usize) -> String {
    let middle = x + COLUMN_GAP / 2;
    let end = x + COLUMN_GAP;
    format!("H{x}C{middle} {from_y} {middle} {to_y} {end} {to_y}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(dependencies: &[&[StepId]]) -> Vec<Step> {
        (1..)
            .zip(dependencies)
            .map(|(id, needs)| Step {
                id,
                depends_on: needs.to_vec(),
                ..Step::default()
            })
            .collect()
    }

    #[test]
    fn a_diamond_opens_and_closes() {
        let cells = place(&steps(&[&[], &[1], &[1], &[2, 3]]));
        let found = [1, 2, 3, 4].map(|id| (cells[&id].column, cells[&id].row));
        assert_eq!(found, [(0, 0), (1, 0), (1, 1), (2, 0)]);
    }

    #[test]
    fn a_long_edge_runs_between_the_rows() {
        let path = path(Cell { column: 0, row: 0 }, Cell { column: 2, row: 0 });
        assert_eq!(
            path,
            "M184 24H184C204 24 204 56 224 56H408C428 56 428 24 448 24"
        );
    }

    #[test]
    fn independent_steps_need_no_graph() {
        assert!(layout(&steps(&[&[], &[]])).is_none());
    }
}
