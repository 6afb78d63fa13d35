package io.muster.test.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointName;
import io.muster.runtime.checkpoint.ChunkPool;
import io.muster.runtime.checkpoint.Commit;
import io.muster.runtime.checkpoint.Inventory;
import io.muster.runtime.checkpoint.JobRange;
import io.muster.runtime.checkpoint.LoopIdentity;
import io.muster.runtime.checkpoint.Manifest;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A job that commits checkpoints with the {@link Commit} and {@link CheckpointFolder} that ship.
 * Before any call to the disk, the caller may die, the whole job may be killed, the power may fail
 * or the disk may be full. After each, the job goes on from what the folder holds.
 */
final class CommitSimulation {
  private static final int STEPS = 6;
  private static final int STORY_LINES = 40;
  private static final LoopIdentity LOOP = new LoopIdentity("Main", List.of(), "Main", STEPS);

  private final EventQueue eventQueue = new EventQueue();
  private final EventLog journal = new EventLog(eventQueue);
  private final SplittableRandom random;
  private final Timing timing;
  private final SimulatedDisk disk;
  private final CheckpointFolder folder;
  private final int ranks;
  private final int loops;
  private final int callsPerFault;
  private final Set<Integer> dead = new HashSet<>();

  /** The checkpoints that rank 0 has announced, in order. */
  private final List<CheckpointName> announced = new ArrayList<>();

  private Inventory inventory;
  private int faultsLeft;
  private int actingRank;
  private long serial;
  private boolean restarted;
  private boolean powerFails;
  private String outcome = "";

  /** Ends the rank that is acting, in the middle of whatever it does. */
  private static final class Killed extends RuntimeException {}

  private CommitSimulation(long seed) {
    random = new SplittableRandom(seed);
    timing = new Timing.Erratic(random);
    disk = new SimulatedDisk(random, this::before);
    folder = new CheckpointFolder(disk);
    inventory = newInventory();
    ranks = 1 + random.nextInt(4);
    loops = 1 + random.nextInt(3);
    callsPerFault = 4 << random.nextInt(5);
    faultsLeft = random.nextInt(20);
  }

  /** Throws an error that names the seed if any check fails. */
  static EventLog of(long seed) {
    CommitSimulation simulation = new CommitSimulation(seed);
    try {
      simulation.run();
    } catch (AssertionError | IOException | RuntimeException failure) {
      List<String> story = simulation.journal.story();
      throw new AssertionError(
          "seed %d failed (replay it with -Dseed=%d): %s%n%s"
              .formatted(
                  seed,
                  seed,
                  failure,
                  String.join(
                      "\n", story.subList(Math.max(0, story.size() - STORY_LINES), story.size()))),
          failure);
    }
    return simulation.journal;
  }

  private void run() throws IOException {
    CheckpointName last = null;
    while (last == null || last.loop() < loops - 1 || !last.position().finished()) {
      boolean fresh = last == null || last.position().finished();
      long step = fresh ? 0 : last.position().step() + 1;
      int loop = last == null ? 0 : last.loop() + (fresh ? 1 : 0);
      CheckpointName name = new CheckpointName(++serial, loop, new Position(step, step == STEPS));
      commit(name, fresh ? null : last);
      checkFolder();
      if (!dead.isEmpty()) {
        last = recover();
      } else if (outcome.isEmpty()) {
        last = name;
      }
    }
    faultsLeft = 0;
    commit(new CheckpointName(++serial, last.loop(), last.position()), last);
    // The last result was written twice. One copy stays, and the checkpoint before it.
    InvariantChecker.check(
        folder.begun().equals(folder.committed()) && folder.begun().size() == loops + 1,
        () -> "more than the last two and the earlier results are left: " + disk.list());
  }

  private void commit(CheckpointName name, @Nullable CheckpointName previous) {
    Commit.Proposal proposal = new Commit.Proposal(name, LOOP, ranks, previous);
    List<Commit> commits = new ArrayList<>();
    Commit.Port port =
        new Commit.Port() {
          @Override
          public void report(Commit.Report report) {
            // What a rank sent just before it died may or may not arrive.
            boolean arrives = random.nextBoolean();
            act(
                0,
                timing.flight(report.rank(), 0),
                () -> {
                  if (arrives || !dead.contains(report.rank())) {
                    commits.get(0).onReport(report);
                  }
                });
          }

          @Override
          public void announce(String failure) {
            journal.note(failure.isEmpty() ? "committed" : "commit failed", name);
            outcome = failure;
            if (failure.isEmpty()) {
              announced.add(name);
            }
          }

          @Override
          public void warn(String message) {
            journal.note("warning", message);
          }
        };
    for (int rank = 0; rank < ranks; rank++) {
      int own = rank;
      commits.add(new Commit(inventory, proposal, port));
      act(
          rank,
          timing.pause(),
          () -> commits.get(own).write(own, new Snapshot(List.of(state(name, own)))));
    }
    outcome = "not announced";
    while (eventQueue.step()) {
      // Whoever lives goes on to its end, as it does before it turns to recovery.
    }
    InvariantChecker.check(
        !dead.isEmpty() || !outcome.equals("not announced"), () -> name + " hangs");
  }

  private static byte[] state(CheckpointName name, int rank) {
    return (name + " of rank " + rank).repeat(1 + rank).getBytes(UTF_8);
  }

  private void act(int rank, long delayNanos, Runnable action) {
    eventQueue.after(
        delayNanos,
        () -> {
          actingRank = rank;
          try {
            if (!dead.contains(rank)) {
              action.run();
            }
          } catch (Killed expected) {
            // It is among the dead now.
          }
        });
  }

  private void before(String call, String file) throws IOException {
    if (faultsLeft == 0 || random.nextInt(callsPerFault) != 0) {
      return;
    }
    faultsLeft--;
    String fault =
        List.of("disk full", "rank killed", "job killed", "power failed", "power failed")
            .get(random.nextInt(5));
    journal.note(fault, "rank " + actingRank);
    journal.note("fault before " + call, file);
    if (fault.equals("disk full")) {
      throw new IOException("No space left on device");
    }
    dead.add(
        fault.equals("rank killed") && random.nextBoolean() ? random.nextInt(ranks) : actingRank);
    if (!fault.equals("rank killed")) {
      restarted = true;
      powerFails |= fault.equals("power failed");
      for (int rank = 0; rank < ranks; rank++) {
        dead.add(rank);
      }
    }
    if (dead.contains(actingRank)) {
      throw new Killed();
    }
  }

  /** Returns the checkpoint that the job goes on from. Faults strike its clearing up too. */
  private @Nullable CheckpointName recover() throws IOException {
    while (!dead.isEmpty()) {
      if (powerFails && disk.losePower()) {
        journal.note("writes lost", disk.list());
      }
      boolean restart = restarted;
      dead.clear();
      restarted = false;
      powerFails = false;
      checkFolder();
      inventory = newInventory();
      if (restart) {
        serial = folder.begun().stream().mapToLong(CheckpointName::serial).max().orElse(0);
        act(0, 0, this::deleteIncomplete);
        eventQueue.step();
      }
    }
    return folder.committed().stream().findFirst().orElse(null);
  }

  private Inventory newInventory() {
    return new Inventory(disk, new JobRange(0, 0, 0), 2);
  }

  private void deleteIncomplete() {
    try {
      inventory.deleteNeedless();
    } catch (IOException e) {
      journal.note("warning", e.getMessage());
    }
  }

  private void checkFolder() throws IOException {
    List<CheckpointName> committed = folder.committed();
    for (CheckpointName name : committed) {
      Manifest manifest = folder.manifest(name);
      for (int rank = 0; rank < ranks; rank++) {
        byte[] read = folder.read(manifest, rank, new ChunkPool()).open().readAllBytes();
        InvariantChecker.check(
            Arrays.equals(read, state(name, rank)), () -> name + " holds another state");
      }
    }
    for (CheckpointName name : announced) {
      boolean latest = name.equals(announced.get(announced.size() - 1));
      InvariantChecker.check(
          committed.stream()
              .anyMatch(
                  kept -> kept.loop() == name.loop() && !name.position().isAfter(kept.position())),
          () ->
              "%s was announced%s, but the folder has only %s"
                  .formatted(name, latest ? " last" : "", committed));
    }
  }
}
