package io.muster.bootstrap.process;

import io.muster.actors.security.SecurePort;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The standard input of the launcher, or of an agent, on its way to rank 0's JVM on another host.
 * It is read only on request, so what the program does not want stays for the shell. Thread-safe.
 */
public final class StandardInput implements AutoCloseable {
  private static final long BACKGROUND_POLL_MILLIS = 500;

  /** Closing a channel wakes its reader, which would otherwise hold up the exit by 300 ms. */
  private final FileChannel channel = new FileInputStream(FileDescriptor.in).getChannel();

  private boolean requested;
  private boolean unlimited;

  /** Returns one that reads without being asked. */
  public static StandardInput unlimited() {
    StandardInput input = new StandardInput();
    input.requestAll();
    return input;
  }

  /** Allows one more read. */
  public synchronized void request() {
    requested = true;
    notifyAll();
  }

  public synchronized void requestAll() {
    unlimited = true;
    notifyAll();
  }

  private synchronized void awaitRequest() throws InterruptedException {
    while (!requested && !unlimited) {
      wait();
    }
  }

  /** Whatever was asked for during a read is answered by that read. */
  private synchronized void answered() {
    requested = false;
  }

  void copyTo(OutputStream jvm) throws InterruptedException {
    ByteBuffer buffer = ByteBuffer.allocate(64 << 10);
    try (jvm) {
      while (true) {
        awaitRequest();
        while (isBackgroundTerminal()) {
          Thread.sleep(BACKGROUND_POLL_MILLIS);
        }
        if (channel.read(buffer.clear()) < 0) {
          return;
        }
        answered();
        jvm.write(buffer.array(), 0, buffer.position());
        jvm.flush();
      }
    } catch (IOException expected) {
      // The JVM or the job has ended, and wants no more.
    }
  }

  /** Reading a terminal from the background would stop the whole job. */
  private static boolean isBackgroundTerminal() {
    try {
      String source = Files.readSymbolicLink(Path.of("/proc/self/fd/0")).toString();
      if (!source.startsWith("/dev/pts/") && !source.startsWith("/dev/tty")) {
        return false;
      }
      String stat = Files.readString(Path.of("/proc/self/stat"));
      List<String> fields = List.of(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1));
      String ownGroup = fields.get(2);
      String foregroundGroup = fields.get(5);
      return !foregroundGroup.equals("-1") && !foregroundGroup.equals(ownGroup);
    } catch (IOException notLinux) {
      return false;
    }
  }

  @Override
  public void close() {
    SecurePort.closeQuietly(channel);
  }
}
