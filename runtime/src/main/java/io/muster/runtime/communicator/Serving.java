package io.muster.runtime.communicator;

import io.muster.runtime.barrier.BarrierMessage;
import io.muster.runtime.barrier.Barriers;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.control.Throttle;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.task.KeptValues;
import io.muster.runtime.task.Submissions;
import io.muster.runtime.task.TaskMessage;
import io.muster.runtime.task.Tasks;
import io.muster.runtime.task.UserEvents;
import io.muster.runtime.window.LockMessage;
import io.muster.runtime.window.Windows;
import java.util.List;

/**
 * The protocols in which a member serves the others with no matching call of its own: tasks, user
 * events, reduction barriers and windows.
 */
public final class Serving implements Protocol {
  public final Requests requests;
  public final Throttle throttle;
  public final Submissions submissions;
  public final Tasks tasks;
  public final UserEvents userEvents;
  public final Barriers barriers;
  public final Windows windows;
  private final List<Protocol> all;

  Serving(Endpoint port, ScratchPool scratch) {
    RankScope scope = port.scope();
    requests = new Requests(port);
    throttle = new Throttle(scope);
    KeptValues kept = new KeptValues(scope.settings());
    submissions = new Submissions(port, kept);
    tasks = new Tasks(port, kept, new TaskHost(port, scope));
    userEvents = new UserEvents(port, requests, kept);
    barriers = new Barriers(port, requests, scope::startOwner);
    windows = new Windows(port, requests, scratch);
    all = List.of(requests, submissions, tasks, userEvents, kept, barriers, windows);
  }

  void onMessage(int source, ControlMessage message) {
    if (message instanceof TaskMessage.ToTarget toTarget) {
      tasks.onMessage(source, toTarget);
    } else if (message instanceof TaskMessage.ToOrigin toOrigin) {
      submissions.onMessage(source, toOrigin);
    } else if (message instanceof Requests.Reply reply) {
      requests.onReply(reply);
    } else if (message instanceof BarrierMessage barrier) {
      barriers.onMessage(source, barrier);
    } else if (message instanceof TaskMessage.Watch watch) {
      userEvents.onWatch(source, watch);
    } else if (message instanceof TaskMessage.Trigger trigger) {
      userEvents.onTrigger(source, trigger);
    } else if (message instanceof LockMessage lock) {
      windows.onMessage(source, lock);
    }
  }

  /** The rank's program has returned. */
  void onReturn() {
    barriers.onReturn();
    userEvents.onReturn();
  }

  @Override
  public void onDeath(int rank) {
    all.forEach(protocol -> protocol.onDeath(rank));
  }

  @Override
  public void onEnd(RuntimeException cause) {
    all.forEach(protocol -> protocol.onEnd(cause));
  }
}
