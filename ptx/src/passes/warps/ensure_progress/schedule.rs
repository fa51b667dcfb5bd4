//! Turns a stretch of code into a loop in which lanes take turns.
//!
//! ```text
//! entry ─► head ─► all have left? ─► exit
//!           ▲ │
//!           │ ├─ members missing ───────────────────────────────┐
//!           │ └─ shuffle, vote, … ─► resume ─► code to next site ─┤
//!           └───────────────────────── latch ◄──────────────────┘
//! ```
//!
//! At a site, a lane notes what it waits for and where to go on, and goes to the latch. All
//! exchanges of one kind are made by one instruction, so it does not matter where the members came
//! from. LLVM cannot undo this: lanes leave the loop together, and its one latch is convergent.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use petgraph::unionfind::UnionFind;
use ptx_parser::Span;
use rustc_hash::FxHashMap;

use crate::{
    analysis::{
        closure,
        flow::{Blocks, Flow},
    },
    ir::{
        BitOp, Block, BlockId, Body, Builder, Comparison, Instruction, Op, Operand, Register,
        Terminator,
        Type::{self, B32, B64, Pred, U32},
        VoteMode, WarpOp,
    },
    lockstep::sites::{ALL_LANES, Site, Sites},
};

const ZERO: Operand = Operand::Immediate(0);
const BALLOT: Op = Op::Warp(WarpOp::Vote(VoteMode::Ballot));

/// The tickets of lanes that wait for no service. Those of services lie between the first two, and
/// each gathering has one of its own from the second on.
const RUNNING: u64 = 0;
const GATHERING: u64 = 1 << 31;
const LEFT: u64 = u32::MAX as u64;

pub struct Hazards {
    /// The blocks from which on lanes must take turns.
    pub starts: Vec<BlockId>,
    /// The reads at which they must give way.
    pub polls: Blocks,
    /// Whether lanes may reach one barrier at different instructions.
    pub at_barriers: bool,
}

pub fn rewrite(body: &mut Body, sites: &Sites, flow: &Flow, hazards: &Hazards, span: Span) {
    for zone in zones(body, sites, hazards) {
        let mut scheduler = Scheduler::new(body, span);
        scheduler.redirect_edges(&zone, flow);
        for &block in &zone {
            match sites.at(block) {
                Some(Site::Read) if hazards.polls.contains(&block) => {
                    scheduler.pause(block, RUNNING, ZERO);
                }
                Some(Site::Gathering) => {
                    scheduler.pause(block, GATHERING + block.index() as u64, ALL_LANES);
                }
                Some(Site::Exchange | Site::Barrier { .. }) => scheduler.request(block),
                Some(Site::Read) | None => {}
            }
        }
        scheduler.close(sites.exit);
    }
}

/// The connected stretches from the hazards up to where the whole warp meets anyway, each sorted.
fn zones(body: &Body, sites: &Sites, hazards: &Hazards) -> Vec<Vec<BlockId>> {
    let belongs = |&block: &BlockId| match sites.at(block) {
        Some(Site::Barrier { aligned }) => !aligned && hazards.at_barriers,
        _ => block != sites.exit,
    };
    let next = |block: BlockId| {
        body.blocks[block]
            .terminator
            .successors()
            .iter()
            .copied()
            .filter(belongs)
    };
    let members = closure(hazards.starts.iter().copied(), next);

    let members = || body.blocks.ids().filter(|it| members.contains(it));
    let mut connected = UnionFind::new(body.blocks.len());
    for block in members() {
        next(block).for_each(|it| _ = connected.union(block.index(), it.index()));
    }
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    members().for_each(|it| {
        zones
            .entry(connected.find(it.index()))
            .or_default()
            .push(it)
    });
    zones.into_values().collect()
}

struct Scheduler<'a> {
    body: &'a mut Body,
    span: Span,
    entry: BlockId,
    latch: BlockId,
    /// What a lane waits for, the lanes that must wait for the same, and where it goes on.
    ticket: Register,
    members: Register,
    place: Register,
    resumptions: Vec<BlockId>,
    exits: Vec<BlockId>,
    /// The instructions that serve all requests of their kind.
    services: Vec<Instruction>,
    /// Their operands and results, by position and type.
    mailboxes: FxHashMap<(usize, Type), Register>,
    /// Whether any lane waits for members.
    meets: bool,
}

impl<'a> Scheduler<'a> {
    fn new(body: &'a mut Body, span: Span) -> Self {
        let [entry, latch] = [(); 2].map(|()| body.blocks.add(Block::default()));
        let [ticket, members, place] = [U32; 3].map(|ty| body.registers.add(ty));
        Self {
            body,
            span,
            entry,
            latch,
            ticket,
            members,
            place,
            resumptions: Vec::new(),
            exits: Vec::new(),
            services: Vec::new(),
            mailboxes: FxHashMap::default(),
            meets: false,
        }
    }

    fn add_block(&mut self, terminator: Terminator) -> BlockId {
        self.body.blocks.add(Block {
            instructions: Vec::new(),
            terminator,
        })
    }

    fn builder(&mut self, block: BlockId) -> Builder<'_> {
        self.body.builder(block, self.span)
    }

    /// Appends the notes of a lane that is to go on at `target`.
    fn note(&mut self, block: BlockId, ticket: u64, members: Operand, target: BlockId) {
        let places = if ticket == LEFT {
            &mut self.exits
        } else {
            &mut self.resumptions
        };
        places.push(target);
        let notes = [
            (self.place, Operand::Immediate(places.len() as u64 - 1)),
            (self.ticket, Operand::Immediate(ticket)),
            (self.members, members),
        ];
        for (register, value) in notes {
            self.builder(block).push(Op::Move(U32), [register], [value]);
        }
        self.meets |= members != ZERO;
    }

    /// Leads the edges into and out of the zone through the loop.
    fn redirect_edges(&mut self, zone: &[BlockId], flow: &Flow) {
        let inside = |block| zone.binary_search(&block).is_ok();
        let mut detours = FxHashMap::default();
        let outside = zone
            .iter()
            .flat_map(|&it| flow.predecessors(it))
            .filter(|&&it| !inside(it));
        for &block in zone.iter().chain(outside.collect::<BTreeSet<_>>()) {
            let mut terminator = mem::take(&mut self.body.blocks[block].terminator);
            let targets = terminator.successors_mut().iter_mut();
            for target in targets.filter(|it| inside(**it) != inside(block)) {
                *target = *detours.entry(*target).or_insert_with(|| {
                    let (ticket, next) = match inside(block) {
                        true => (LEFT, self.latch),
                        false => (RUNNING, self.entry),
                    };
                    let detour = self.add_block(Terminator::Jump(next));
                    self.note(detour, ticket, ZERO, *target);
                    detour
                });
            }
            self.body.blocks[block].terminator = terminator;
        }
    }

    /// Makes a lane wait before it runs `site`, and gives the block that it goes on in.
    fn pause(&mut self, site: BlockId, ticket: u64, members: Operand) -> BlockId {
        let rest = mem::take(&mut self.body.blocks[site]);
        let rest = self.body.blocks.add(rest);
        self.body.blocks[site].terminator = Terminator::Jump(self.latch);
        self.note(site, ticket, members, rest);
        rest
    }

    /// Hands the instruction in `site` to the service of its kind.
    fn request(&mut self, site: BlockId) {
        let Some(original) = self.body.blocks[site].instructions.pop() else {
            return;
        };
        let is_barrier = matches!(original.op, Op::NamedBarrier(_));
        let (mut service, signature) = (original.clone(), original.op.signature());
        let mut arguments = Vec::new();
        let mut members = ALL_LANES;
        for (position, (operand, ty)) in service
            .operands
            .iter_mut()
            .zip(signature.operands)
            .enumerate()
        {
            match *operand {
                // Constants tell the barriers that the hardware's can serve.
                Operand::Immediate(_) if is_barrier && ty != Pred => {}
                _ if !is_barrier && position + 1 == original.operands.len() => {
                    members = mem::replace(operand, self.members.into());
                }
                _ => {
                    let mailbox = self.mailbox(position, ty);
                    arguments.push((ty, mailbox, mem::replace(operand, mailbox.into())));
                }
            }
        }
        for (position, (result, &ty)) in service
            .results
            .iter_mut()
            .zip(&signature.results)
            .enumerate()
        {
            *result = self.mailbox(position, ty);
        }

        let results = service.results.clone();
        let same = |it: &Instruction| it.op == service.op && it.operands == service.operands;
        let number = self.services.iter().position(same).unwrap_or_else(|| {
            self.services.push(service);
            self.services.len() - 1
        });
        let rest = self.pause(site, RUNNING + 1 + number as u64, members);
        for (ty, mailbox, argument) in arguments {
            self.builder(site).push(Op::Move(ty), [mailbox], [argument]);
        }
        for ((result, mailbox), ty) in original
            .results
            .into_iter()
            .zip(results)
            .zip(signature.results)
        {
            self.builder(rest)
                .push(Op::Move(ty), [result], [mailbox.into()]);
        }
    }

    fn mailbox(&mut self, position: usize, ty: Type) -> Register {
        let mailbox = self.mailboxes.entry((position, ty));
        *mailbox.or_insert_with(|| self.body.registers.add(ty))
    }

    /// Builds the loop itself. `end` stands in for the exit of a zone that has none.
    fn close(mut self, end: BlockId) {
        if self.exits.is_empty() {
            self.exits.push(end);
        }
        let [resume, leave] = [mem::take(&mut self.resumptions), mem::take(&mut self.exits)]
            .map(|targets| self.add_block(Terminator::Switch(self.place, targets)));
        let mut by_ticket = vec![resume];
        for service in mem::take(&mut self.services) {
            let (instructions, terminator) = (vec![service], Terminator::Jump(resume));
            by_ticket.push(self.body.blocks.add(Block {
                instructions,
                terminator,
            }));
        }
        by_ticket.push(resume);
        let serve = self.add_block(Terminator::Switch(self.ticket, by_ticket));

        let [head, choose] = [(); 2].map(|()| self.add_block(Terminator::Return));
        for block in [self.entry, self.latch] {
            self.builder(block)
                .push(Op::Warp(WarpOp::Sync), [], [ALL_LANES]);
            self.body.blocks[block].terminator = Terminator::Jump(head);
        }
        let (ticket, members, meets) = (self.ticket.into(), self.members.into(), self.meets);
        let mut b = self.builder(head);
        let stays = b.values(
            Op::Compare(Comparison::Ne, U32),
            [ticket, Operand::Immediate(LEFT)],
        )[0];
        let staying = b.value(BALLOT, [stays.into(), ALL_LANES]);
        let all_left = b.values(Op::Compare(Comparison::Eq, U32), [staying, ZERO])[0];
        self.body.blocks[head].terminator = Terminator::Branch(all_left, [leave, choose]);

        let goes_on = match meets {
            true => may_go_on(
                &mut self.builder(choose),
                [ticket, members],
                stays.into(),
                staying,
            ),
            false => stays,
        };
        self.body.blocks[choose].terminator = Terminator::Branch(goes_on, [serve, self.latch]);
    }
}

/// Whether all of a lane's members that are still in the loop wait for the same. If that is so for
/// no lane, the program is wrong, and all go on as they would in lockstep.
fn may_go_on(b: &mut Builder, request: [Operand; 2], stays: Operand, staying: Operand) -> Register {
    let (and, equal) = (
        |ty| Op::Bits(BitOp::And, ty),
        Op::Compare(Comparison::Eq, U32),
    );
    let whole = b.value(Op::Pack(B64, 2), request);
    let awaited = b.value(and(B32), [request[1], staying]);
    let present = b.value(Op::Warp(WarpOp::Match(B64)), [whole, awaited]);
    let complete = b.value(equal.clone(), [present, awaited]);
    let ready = b.value(BALLOT, [complete, staying]);
    let stuck = b.value(equal, [ready, ZERO]);
    let released = b.value(Op::Bits(BitOp::Or, Pred), [complete, stuck]);
    b.values(and(Pred), [released, stays])[0]
}
