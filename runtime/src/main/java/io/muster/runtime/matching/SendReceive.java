package io.muster.runtime.matching;

import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;

/**
 * A send and a receive that settle as one operation. If either half fails, the other half is
 * cancelled where that is still possible.
 */
public final class SendReceive extends Operation implements Operation.Observer {
  private final Send send;
  private final Receive receive;
  private int unsettled;

  public SendReceive(Messaging messaging) {
    send = messaging.newSend();
    receive = messaging.newReceive();
    send.observe(this);
    receive.observe(this);
  }

  public void start(Span data, int to, Span into, int from, int tag, long stamp) {
    reopen();
    // Two halves and one extra count, so that this cannot settle before both halves have started.
    unsettled = 3;
    send.start(data, 0, data.length(), to, tag, stamp);
    receive.start(into, 0, into.length(), from, tag);
    onSettled(this);
  }

  @Override
  public void onSettled(Operation half) {
    if (--unsettled == 0) {
      settle(
          send.hasFailed() && (!send.isCancelled() || !receive.hasFailed())
              ? send.failure()
              : receive.failure());
    } else if (unsettled == 1 && (send.hasFailed() || receive.hasFailed())) {
      (send.isSettled() ? receive : send).cancel();
    }
  }

  public Receive receive() {
    return receive;
  }

  /** Cancels only if the receive has not matched, since otherwise a message would be lost. */
  @Override
  public boolean cancel() {
    return receive.cancel();
  }

  @Override
  public void abandon(RuntimeException cause) {
    if (!receive.cancel()) {
      send.cancel();
    }
    send.stopIfStalled();
  }

  @Override
  public WaitReason waitReason() {
    return receive.isSettled() ? send.waitReason() : receive.waitReason();
  }

  @Override
  public Scope scope() {
    return send.scope();
  }
}
