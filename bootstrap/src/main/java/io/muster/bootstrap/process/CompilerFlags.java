package io.muster.bootstrap.process;

import java.util.ArrayList;
import java.util.List;

/**
 * The flags that tell a rank's JIT compiler how to treat Muster's own code. While the compiler
 * works, it takes a core from a rank, and all other ranks wait for that rank. So these flags keep
 * the compiler's work short.
 */
final class CompilerFlags {
  /**
   * Raises the compiler's thresholds fivefold, and lowers them again for the message path. At the
   * usual thresholds, compiling the code that only starts a JVM costs more than running it. A
   * program's own hot code passes the raised thresholds within milliseconds.
   */
  private static final List<String> THRESHOLDS =
      List.of(
          "-XX:CompileThresholdScaling=5",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.runtime.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.actors.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.mpi.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,mpi.*::*,0.2");

  /**
   * The methods of the message path that the compiler must not inline. Left to itself, the
   * optimizing compiler copies the whole path into each caller. The first call of a new kind then
   * takes a branch that no call took before, and all of those copies are thrown away and compiled
   * again.
   */
  static final List<String> NOT_INLINED =
      List.of(
          "io.muster.runtime.facade.PointToPointCalls::*",
          "io.muster.runtime.facade.CollectiveRunner::*",
          "io.muster.runtime.facade.CollectiveCall::*",
          "io.muster.runtime.facade.Facade::complete",
          "io.muster.runtime.facade.Facade::apart",
          "io.muster.runtime.event.Driver::getAndUnlock",
          "io.muster.runtime.event.Joins::all",
          "io.muster.runtime.event.Operation::settle",
          "io.muster.runtime.event.Promise::settle",
          "io.muster.runtime.collective.Collectives::start",
          "io.muster.runtime.collective.Schedule::advance",
          "io.muster.runtime.collective.Schedule::add",
          "io.muster.runtime.collective.Schedule::perform",
          "io.muster.runtime.collective.Schedule::endStage",
          "io.muster.runtime.collective.Schedule::recall",
          "io.muster.runtime.collective.Distribution::*",
          "io.muster.runtime.collective.Reductions::*",
          "io.muster.runtime.collective.Operands::numberOf",
          "io.muster.runtime.matching.Outgoing::start",
          "io.muster.runtime.matching.Incoming::start",
          "io.muster.runtime.matching.Incoming::open",
          "io.muster.runtime.matching.Incoming::keep",
          "io.muster.runtime.matching.Incoming::pull",
          "io.muster.runtime.matching.Incoming::take",
          "io.muster.runtime.matching.Incoming::finish",
          "io.muster.runtime.matching.Messaging::anyRefused",
          "io.muster.runtime.matching.Messaging::on*",
          "io.muster.runtime.communicator.Endpoint::open",
          "io.muster.runtime.communicator.Endpoint::end",
          "io.muster.runtime.communicator.Endpoint::sendControl",
          "io.muster.runtime.transport.Mailbox::send*",
          "io.muster.runtime.transport.Station::deliver",
          "io.muster.runtime.transport.RankQueue::readTheRest",
          "io.muster.runtime.transport.Fragmenter::write*",
          "io.muster.runtime.transport.Fragmenter::enqueue",
          "io.muster.runtime.transport.Reassembler::onFrame",
          "io.muster.runtime.data.SpanCopy::copy*",
          "io.muster.runtime.data.SpanCopy::move",
          "io.muster.runtime.data.TableLoops::*",
          "io.muster.runtime.data.Reduction::combine",
          "io.muster.runtime.data.Span::readFrom",
          "io.muster.runtime.data.Span::writeTo",
          "io.muster.runtime.data.FrameBuffer::*Many",
          "io.muster.actors.profile.Profiler::on*",
          "io.muster.actors.node.UserFrames::callSite",
          "io.muster.actors.progress.WaitLoop::watch",
          "io.muster.actors.progress.WaitLoop::sleep",
          "io.muster.actors.progress.IdleStrategy::idle",
          "io.muster.actors.progress.RankDriver::copyPiece",
          "io.muster.actors.progress.ProgressEngine::copyPiece",
          "io.muster.actors.progress.RankDriver::release",
          "io.muster.actors.progress.ProgressEngine::advance",
          "io.muster.actors.progress.ProgressEngine::unlock",
          "io.muster.actors.progress.Chores::doAll");

  private CompilerFlags() {}

  /**
   * Returns the flags to use beside the user's options. The JVM adds up its compile commands, so a
   * user's commands do not replace these.
   */
  static List<String> beside(UserOptions users) {
    List<String> flags = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
    NOT_INLINED.forEach(method -> flags.add("-XX:CompileCommand=dontinline," + method));
    if (!users.sets(THRESHOLDS.get(0))) {
      flags.addAll(THRESHOLDS);
    }
    return flags;
  }
}
