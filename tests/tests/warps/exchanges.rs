//! `shfl`, `vote`, `match`, `redux` and `elect`, on warps that are cut into random groups.

use fastrand::Rng;
use zluda_tests::{Context, Shape};

use crate::{HEADER, seeded};

const WARPS: usize = 48;

#[derive(Clone, Copy, Default)]
struct Lane {
    a: u64,
    b: u32,
    c: u32,
    members: u32,
    /// Whether it ends before the instruction.
    exits: bool,
    /// Which arm of a branch it takes.
    side: bool,
}

impl Lane {
    fn word(&self) -> u32 {
        self.a as u32
    }

    fn vote(&self) -> bool {
        self.a & 1 == 1
    }
}

/// A lane's view of its warp.
struct View<'a> {
    warp: &'a [Lane],
    own: usize,
}

impl View<'_> {
    fn lane(&self) -> &Lane {
        &self.warp[self.own]
    }

    fn members(&self) -> impl Iterator<Item = (usize, &Lane)> {
        let takes_part = |&(number, lane): &(usize, &Lane)| {
            self.lane().members >> number & 1 == 1 && !lane.exits
        };
        self.warp.iter().enumerate().filter(takes_part)
    }

    fn mask(&self, test: impl Fn(&Lane) -> bool) -> u32 {
        let passing = self.members().filter(|(_, lane)| test(lane));
        passing.map(|(number, _)| 1 << number).sum()
    }

    fn all(&self, test: impl Fn(&Lane) -> bool) -> bool {
        self.members().all(|(_, lane)| test(lane))
    }
}

/// The values of `d`, unless it is undefined, and of `p`. Both start as 0.
type Outcome = (Option<u32>, bool);

/// Where the instruction stands.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Plain,
    /// The whole warp takes part, and `b`, `c` and the mask are literals.
    Constants,
    /// The members reach it from both arms of a branch.
    BothArms,
}

fn random_warp(random: &mut Rng, setting: Setting, constants: [u32; 2]) -> [Lane; 32] {
    // Tiles of each size, and scattered groups.
    let (tile, scattered) = (1 << random.u32(1..=5), random.u32(..3) == 0);
    let groups: [u32; 32] = std::array::from_fn(|lane| match setting {
        Setting::Constants => 0,
        _ if scattered => random.u32(..3),
        _ => lane as u32 / tile,
    });
    let values: Vec<u64> = (0..1 << random.u32(..6)).map(|_| random.u64(..)).collect();
    let (exiting, high_differs) = (random.bool(), random.bool());
    std::array::from_fn(|lane| {
        let [b, c] = match setting {
            Setting::Constants => constants,
            _ if random.bool() => [
                random.u32(..tile),
                ((32 - tile) << 8) | (random.u32(..2) * 31),
            ],
            _ => [random.u32(..), random.u32(..)],
        };
        let peers = (0..32).filter(|&other| groups[other] == groups[lane]);
        Lane {
            a: values[random.usize(..values.len())]
                ^ u64::from(high_differs && random.bool()) << 40,
            b,
            c,
            members: peers.map(|other| 1 << other).sum(),
            exits: exiting && random.u32(..4) == 0,
            side: random.bool(),
        }
    })
}

fn kernel(instruction: &str, setting: Setting, [b, c]: [u32; 2]) -> String {
    let body = match setting {
        Setting::Plain => format!("{instruction};"),
        Setting::Constants => format!("{instruction};")
            .replace("b, c,", &format!("{b}, {c},"))
            .replace("members", "0xffffffff"),
        Setting::BothArms => {
            format!(
                "@side bra OTHER; {instruction}; bra DONE; OTHER: {instruction}; xor.b32 d, d, 1; DONE:"
            )
        }
    };
    format!(
        "{HEADER}.entry k(.param .u64 lanes, .param .u64 results) {{
            .reg .b32 thread, a, high, b, c, members, flag, arm, d;
            .reg .b64 at, wide;
            .reg .pred vote, exits, side, p;
            mov.u32 thread, %tid.x; mov.u32 a, %ctaid.x; mad.lo.u32 thread, a, 64, thread;
            ld.param.u64 at, [lanes]; mad.wide.u32 at, thread, 32, at;
            ld.global.v4.u32 {{a, high, b, c}}, [at];
            ld.global.v4.u32 {{members, flag, arm, _}}, [at+16];
            mov.b64 wide, {{a, high}};
            setp.ne.u32 exits, flag, 0; setp.ne.u32 side, arm, 0;
            and.b32 flag, a, 1; setp.ne.u32 vote, flag, 0;
            mov.u32 d, 0; mov.pred p, 0;
            @exits exit;
            {body}
            selp.u32 flag, 1, 0, p;
            ld.param.u64 at, [results]; mad.wide.u32 at, thread, 8, at;
            st.global.v2.u32 [at], {{d, flag}};
        }}"
    )
}

fn check(instruction: &str, evaluate: impl Fn(&View) -> Outcome) {
    check_with(instruction, &[], evaluate);
}

/// `patterns` are more pairs of literals for `b` and `c`.
fn check_with(instruction: &str, patterns: &[[u32; 2]], evaluate: impl Fn(&View) -> Outcome) {
    let context = Context::new().unwrap();
    let mut random = seeded(instruction);
    let settings = [Setting::Plain, Setting::Constants, Setting::BothArms].map(|it| (it, None));
    let patterns = patterns.iter().map(|&it| (Setting::Constants, Some(it)));
    for (setting, pattern) in settings.into_iter().chain(patterns) {
        let constants = pattern.unwrap_or([random.u32(1..8), (24 << 8) | (random.u32(..2) * 31)]);
        let warps = (0..WARPS).flat_map(|_| random_warp(&mut random, setting, constants));
        let lanes: Vec<_> = warps.collect();
        let words = |it: &Lane| {
            let (high, exits, side) = ((it.a >> 32) as u32, it.exits.into(), it.side.into());
            [it.word(), high, it.b, it.c, it.members, exits, side, 0]
        };
        let input = context
            .upload(&lanes.iter().map(words).collect::<Vec<_>>())
            .unwrap();
        let output = context.upload(&vec![[0_u32; 2]; lanes.len()]).unwrap();
        let module = context
            .load(kernel(instruction, setting, constants))
            .unwrap();
        let shape = Shape::linear(WARPS as u32 / 2, 64);
        module
            .function("k")
            .unwrap()
            .launch(shape, &[&input, &output])
            .unwrap();

        let mut defined = 0;
        for (thread, [d, p]) in output
            .download::<[u32; 2]>()
            .unwrap()
            .into_iter()
            .enumerate()
        {
            let (warp, own) = (&lanes[thread & !31..][..32], thread & 31);
            if !warp[own].exits {
                let (value, predicate) = evaluate(&View { warp, own });
                let d = d ^ u32::from(setting == Setting::BothArms && warp[own].side);
                let (actual, expected) = ((d, p == 1), (value.unwrap_or(d), predicate));
                assert_eq!(
                    actual, expected,
                    "{instruction}, {setting:?}, {constants:x?}, thread {thread}"
                );
                defined += usize::from(value.is_some());
            }
        }
        assert!(defined > lanes.len() / 3, "too few results are defined");
    }
}

#[test]
fn shuffles() {
    for mode in ["up", "down", "bfly", "idx"] {
        // These get instructions with fixed patterns, if any do.
        let widths = [
            (32, &[0, 1, 2, 3, 4, 8, 13, 16, 21][..]),
            (16, &[5, 16]),
            (4, &[2]),
            (2, &[1]),
        ];
        let patterns =
            widths.map(|(width, all)| all.iter().map(move |&b| [b, (32 - width) << 8 | 31]));
        let patterns = patterns.into_iter().flatten();
        check_with(
            &format!("shfl.sync.{mode}.b32 d|p, a, b, c, members"),
            &patterns
                .filter(|_| matches!(mode, "bfly" | "idx"))
                .collect::<Vec<_>>(),
            |view| {
                let (lane, Lane { b, c, .. }) = (view.own as i32, *view.lane());
                let (offset, clamp, segment) = (b as i32 & 31, c as i32 & 31, (c >> 8) as i32 & 31);
                let max_lane = (lane & segment) | (clamp & !segment);
                let source = match mode {
                    "up" => lane - offset,
                    "down" => lane + offset,
                    "bfly" => lane ^ offset,
                    _ => (lane & segment) | (offset & !segment),
                };
                let valid = if mode == "up" {
                    source >= max_lane
                } else {
                    source <= max_lane
                };
                let source = if valid { source } else { lane } as usize;
                let found = view.members().find(|&(number, _)| number == source);
                (found.map(|(_, lane)| lane.word()), valid)
            },
        );
    }
}

#[test]
fn votes() {
    let flag = |p| (Some(0), p);
    check("vote.sync.all.pred p, vote, members", |view| {
        flag(view.all(Lane::vote))
    });
    check("vote.sync.any.pred p, !vote, members", |view| {
        flag(!view.all(Lane::vote))
    });
    check("vote.sync.uni.pred p, vote, members", |view| {
        flag(view.all(|lane| lane.vote() == view.lane().vote()))
    });
    check("vote.sync.ballot.b32 d, vote, members", |view| {
        (Some(view.mask(Lane::vote)), false)
    });
}

#[test]
fn matches() {
    for (ty, operand, bits) in [("b32", "a", u32::MAX.into()), ("b64", "wide", u64::MAX)] {
        let same = |view: &View, lane: &Lane| lane.a & bits == view.lane().a & bits;
        check(
            &format!("match.any.sync.{ty} d, {operand}, members"),
            |view| (Some(view.mask(|lane| same(view, lane))), false),
        );
        check(
            &format!("match.all.sync.{ty} d|p, {operand}, members"),
            |view| {
                let agreed = view.all(|lane| same(view, lane));
                (Some(view.mask(|_| agreed)), agreed)
            },
        );
    }
}

#[test]
fn reductions() {
    let check_one = |form: &str, combine: fn(u32, u32) -> u32| {
        check(&format!("redux.sync.{form} d, a, members"), |view| {
            (
                view.members().map(|(_, lane)| lane.word()).reduce(combine),
                false,
            )
        });
    };
    check_one("add.s32", u32::wrapping_add);
    check_one("min.u32", u32::min);
    check_one("max.u32", u32::max);
    check_one("min.s32", |a, b| (a as i32).min(b as i32) as u32);
    check_one("max.s32", |a, b| (a as i32).max(b as i32) as u32);
    check_one("and.b32", |a, b| a & b);
    check_one("or.b32", |a, b| a | b);
    check_one("xor.b32", |a, b| a ^ b);
}

/// The manual lets any member lead. NVIDIA's headers count on nothing more, and we take the lowest.
#[test]
fn elections() {
    check("elect.sync d|p, members", |view| {
        let leader = view.members().map(|(number, _)| number).min();
        (leader.map(|number| number as u32), leader == Some(view.own))
    });
}
