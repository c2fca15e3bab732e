//! What a failure prints.

use super::{body::Body, house::Spot, oracle::Fault, orders::Order, storm::Chaos};
use crate::support::*;

/// How many tiles the picture shows on each side of the agent.
const VIEW: IVec2 = ivec2(9, 7);
/// The names of the nearest bodies.
const LETTERS: &str = "@abcdefghijk";

impl Chaos {
    /// Keeps the first fault of each kind, so that one kind does not hide the others.
    pub fn note(&mut self, index: usize, fault: Fault) {
        if self.faults.iter().all(|noted| noted.kind != fault.kind) {
            let detail = format!("{}\n{}", self.describe(index, &fault), self.picture(index));
            self.faults.push(Fault { detail, ..fault });
        }
    }

    /// Fails with the faults that were noted. The first line names all their kinds.
    pub fn verdict(&mut self) -> Result<(), String> {
        let (kinds, details): (Vec<_>, Vec<_>) =
            self.faults.drain(..).map(|fault| (format!("[{}]", fault.kind), fault.detail)).unzip();
        require(kinds.is_empty(), || format!("{}\n{}", kinds.join(" "), details.join("\n")))
    }

    fn describe(&self, index: usize, Fault { kind, detail }: &Fault) -> String {
        format!(
            "{kind} in frame {}: {}\n{detail}",
            self.frames,
            self.actors[index].describe(&self.house)
        )
    }

    /// The agent is `@`, its goals or its threat are `*`, and links begin at `>`. Bodies with no letter are `o`.
    fn picture(&self, index: usize) -> String {
        let (house, actor) = (&self.house, &self.actors[index]);
        let (floor, middle) = house.spot_of(actor.entity);
        let range = |body: &Body| house.distance(actor.entity, body.entity);
        let mut bodies = self.bodies();
        bodies.retain(|body| range(body) < VIEW.x as f32);
        bodies.sort_by_key(|body| (body.entity != actor.entity, range(body).to_bits()));
        let (mut goals, links) = (actor.order.goals(house), house.links());
        goals.extend(actor.order.ground(house).map(|ground| ground.0));
        if let Order::Flee(threat) = actor.order {
            goals.extend(house.find(threat));
        }
        let letter =
            |spot: Spot| match bodies.iter().position(|it| house.spot_of(it.entity) == spot) {
                Some(number) => LETTERS.chars().nth(number).unwrap_or('o'),
                None if !house.is_floor(spot, house.game.get(actor.entity)) => '#',
                None if links.iter().any(|link| link[0] == spot) => '>',
                None => '.',
            };
        let row = |y: i32| {
            let indent = if house.is_hex { (y + VIEW.y) as usize } else { 0 };
            let spots = (-VIEW.x..=VIEW.x).map(|x| (floor, middle + ivec2(x, y)));
            let mark = |spot| [letter(spot), if goals.contains(&spot) { '*' } else { ' ' }];
            format!(
                "{:3} {}{}",
                middle.y + y,
                " ".repeat(indent),
                String::from_iter(spots.flat_map(mark))
            )
        };
        let legend = LETTERS.chars().zip(&bodies).skip(1).map(|(letter, body)| {
            match self.actors.iter().find(|actor| actor.entity == body.entity) {
                Some(actor) => format!("{letter}: {}", actor.describe(house)),
                None => format!("{letter}: obstacle {} at {:.2}", body.entity, body.at),
            }
        });
        let rows = (-VIEW.y..=VIEW.y).rev().map(row);
        let left = format!("    x from {}, * at {goals:?}", middle.x - VIEW.x);
        rows.chain([left]).chain(legend).collect::<Vec<_>>().join("\n")
    }
}
