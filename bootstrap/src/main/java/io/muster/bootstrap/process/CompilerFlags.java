package io.muster.bootstrap.process;

import java.util.ArrayList;
import java.util.List;

/**
 * What a rank's JIT compiler is told about Muster's own code. While the compiler works, it takes a
 * core from a rank, and all ranks wait for that one. So these flags keep its work short.
 */
final class CompilerFlags {
  /**
   * At the usual thresholds, compiling the code that only starts a JVM costs more than running it.
   * A program's own hot code passes these within milliseconds, and the message path keeps the
   * usual.
   */
  private static final List<String> THRESHOLDS =
      List.of(
          "-XX:CompileThresholdScaling=5",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.runtime.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.actors.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.mpi.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,mpi.*::*,0.2");

  /**
   * The joints of the message path. Left to itself, the optimizing compiler copies all that lies
   * behind them into each caller. The first call of a new kind then takes a branch that none took
   * before, and all of those copies are thrown away and compiled again.
   */
  static final List<String> NOT_INLINED =
      List.of(
          "io.muster.runtime.facade.PointToPointCalls::*",
          "io.muster.runtime.facade.CollectiveCalls::*",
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

  /** Commands to the compiler add up, so the user's displace none of those. */
  static List<String> beside(UserOptions users) {
    List<String> flags = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
    NOT_INLINED.forEach(method -> flags.add("-XX:CompileCommand=dontinline," + method));
    if (!users.sets(THRESHOLDS.get(0))) {
      flags.addAll(THRESHOLDS);
    }
    return flags;
  }
}
