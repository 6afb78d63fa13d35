package io.muster.test.compare;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows the round trip through a program's first seconds, beside its twin's. */
final class TimelineTrial {
  private static final String AT_ONE_SECOND = "round trip one second into the program";

  private final MusterCommand muster;
  private final OpenMpi mpi;
  private final Scoreboard board;
  private final List<Timeline> musterRuns = new ArrayList<>();
  private final List<Timeline> twinRuns = new ArrayList<>();

  TimelineTrial(MusterCommand muster, OpenMpi mpi, Scoreboard board) {
    this.muster = muster;
    this.mpi = mpi;
    this.board = board;
  }

  void runPair(int seconds) throws IOException, InterruptedException {
    List<String> arguments = List.of(String.valueOf(seconds));
    List<String> twin = mpi.command(2, OpenMpi.SHARED_MEMORY, List.of(), "round_trips", arguments);
    Timeline ours =
        Timeline.parse(Child.run(muster.program(List.of("-n", "2"), RoundTrips.class, arguments)));
    Timeline theirs = Timeline.parse(Child.run(twin));
    musterRuns.add(ours);
    twinRuns.add(theirs);
    board.add(
        Target.ratio(AT_ONE_SECOND + " over its final value", "us", "its final value", 2),
        ours.microsAtOneSecond(),
        ours.finalMicros());
    // A run that is still slow at its end would meet that target too. These rows show it.
    board.add(
        Target.ratio(AT_ONE_SECOND, "us", OpenMpi.NAME, Target.NONE),
        ours.microsAtOneSecond(),
        theirs.microsAtOneSecond());
    board.add(
        Target.ratio(
            "round trip in the last of " + seconds + " seconds", "us", OpenMpi.NAME, Target.NONE),
        ours.finalMicros(),
        theirs.finalMicros());
  }

  /** Returns the medians of the pairs that have run, if any has. */
  Optional<TimelineReport> report() {
    return musterRuns.isEmpty()
        ? Optional.empty()
        : Optional.of(new TimelineReport(Timeline.median(musterRuns), Timeline.median(twinRuns)));
  }
}
