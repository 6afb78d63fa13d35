package io.muster.runtime.transport;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The one layer above the links. Every message, control messages included, is fragmented here to
 * fit its link and waits here for the link's credit, so no sender ever checks a size. A channel and
 * its link exist only for peers in use. Guarded by the runtime's lock.
 */
public final class Transport {
  /** More polls than any link needs to hand over all that it can hold. */
  private static final int MAX_DRAIN_POLLS = 1 << 20;

  private final int self;
  private final int frameBytes;
  private final Inbox inbox;
  private final IntConsumer dialler;
  private @Nullable Channel[] byJvm = new Channel[0];

  /** The channels whose links may have mail that this JVM does not know of. */
  private Channel[] linked = new Channel[0];

  private boolean localMail;
  private int queued;
  private long messagesSent;
  private long bytesSent;

  private static final class Channel {
    final Reassembler in;
    @Nullable Fragmenter out;
    @Nullable Link link;
    boolean dialled;

    Channel(Reassembler in, Fragmenter out) {
      this.in = in;
      this.out = out;
    }
  }

  /** {@code dialler} is asked once for each peer, and answers later through {@link #attach}. */
  public Transport(int self, int frameBytes, Inbox inbox, IntConsumer dialler) {
    this.self = self;
    this.frameBytes = frameBytes;
    this.inbox = inbox;
    this.dialler = dialler;
  }

  /** Sends now what fits, and the rest as room comes. A parcel for a severed JVM is dropped. */
  public void send(int jvm, Parcel parcel) {
    Channel channel = channel(jvm);
    Fragmenter out = channel.out;
    if (out == null) {
      return;
    }
    messagesSent++;
    bytesSent += parcel.type.bytes(parcel.count);
    localMail |= jvm == self;
    if (channel.link == null && !channel.dialled) {
      channel.dialled = true;
      dialler.accept(jvm);
    }
    out.send(channel.link, parcel);
    if (out.queued() > 0) {
      queued++;
    }
  }

  public void attach(int jvm, Link link) {
    Channel channel = channel(jvm);
    if (channel.out != null && channel.link == null) {
      channel.link = link;
      if (link instanceof LocalLink) {
        localMail = true;
      } else {
        linked = Arrays.copyOf(linked, linked.length + 1);
        linked[linked.length - 1] = channel;
      }
    }
  }

  /** Reads and writes a little on every link; tells whether anything moved. */
  public boolean poll() {
    boolean moved = false;
    for (Channel channel : linked) {
      moved |= poll(channel);
    }
    return pollSelf() || moved;
  }

  public boolean hasLocalMail() {
    return localMail;
  }

  /** Delivers some of what this JVM has sent to itself; tells whether there may be more. */
  public boolean pollSelf() {
    if (localMail) {
      localMail = poll(channel(self));
    }
    return localMail;
  }

  private static boolean poll(Channel channel) {
    Link link = channel.link;
    Fragmenter out = channel.out;
    if (link == null || out == null) {
      return false;
    }
    boolean read = link.poll(channel.in);
    return out.write(link) || read;
  }

  /** Delivers what has arrived from a JVM, then drops its link and all that comes or goes later. */
  public void sever(int jvm) {
    Channel channel = channel(jvm);
    Link link = channel.link;
    channel.out = null;
    for (int i = 0; link != null && i < MAX_DRAIN_POLLS; i++) {
      if (!link.poll(channel.in)) {
        break;
      }
    }
    channel.link = null;
    List<Channel> rest = new ArrayList<>(Arrays.asList(linked));
    rest.remove(channel);
    linked = rest.toArray(new Channel[0]);
    channel.in.abortAll();
  }

  /** Lets go of every link for good, so that no thread can reach their memory from here. */
  public void shut() {
    for (Channel channel : byJvm) {
      if (channel != null) {
        channel.link = null;
        channel.out = null;
      }
    }
    linked = new Channel[0];
  }

  /** Returns how many messages wait for room or for a link. */
  public int backlog() {
    // A send that leaves a queue behind makes this positive, so the usual answer needs no loop.
    if (queued > 0) {
      queued = 0;
      for (Channel channel : byJvm) {
        Fragmenter out = channel == null ? null : channel.out;
        queued += out == null ? 0 : out.queued();
      }
    }
    return queued;
  }

  /** Visits the messages from a JVM that have begun and not ended. */
  public void forEachUnfinished(int jvm, Consumer<Header> visitor) {
    channel(jvm).in.forEachUnfinished(visitor);
  }

  public long messagesSent() {
    return messagesSent;
  }

  public long bytesSent() {
    return bytesSent;
  }

  private Channel channel(int jvm) {
    if (jvm >= byJvm.length) {
      byJvm = Arrays.copyOf(byJvm, jvm + 1);
    }
    Channel channel = byJvm[jvm];
    if (channel == null) {
      channel = new Channel(new Reassembler(jvm, inbox), new Fragmenter(frameBytes));
      byJvm[jvm] = channel;
    }
    return channel;
  }
}
