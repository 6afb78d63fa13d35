package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.mpi.core.FilePattern.Stretch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A file that all ranks of a communicator have open. Each rank reads and writes through a channel
 * of its own, in pieces of about {@value #PIECE_BYTES} bytes. Only the calls that change the file
 * as a whole involve the other ranks. Thread-safe.
 */
public final class OpenFile {
  private static final int PIECE_BYTES = 1 << 20;

  private interface Action {
    void run() throws IOException;
  }

  private final Context context;
  private final Path path;
  private final Set<StandardOpenOption> options;

  @SuppressWarnings("NullAway.Init") // The constructor throws unless it has opened the channel.
  private FileChannel channel;

  private FilePattern view = FilePattern.WHOLE;
  private long pointer;
  private boolean atomic;

  /**
   * Collective. {@code APPEND} only sets where the pointer starts, and {@code DELETE_ON_CLOSE}
   * waits for all ranks. If any rank cannot open the file, all of them throw.
   */
  public OpenFile(Context from, Path path, Set<StandardOpenOption> options) {
    if (from.isInter()) {
      throw ErrorClass.COMM.error("a file needs an intracommunicator");
    }
    this.context = Contexts.withTopology(from, null);
    this.path = path;
    this.options = options;
    Set<StandardOpenOption> first = new HashSet<>(options);
    first.removeAll(List.of(StandardOpenOption.APPEND, StandardOpenOption.DELETE_ON_CLOSE));
    Set<StandardOpenOption> others = new HashSet<>(first);
    others.removeAll(List.of(StandardOpenOption.CREATE, StandardOpenOption.CREATE_NEW));
    try {
      together(context.rank() == 0, () -> open(first));
      together(context.rank() != 0, () -> open(others));
    } catch (RuntimeException e) {
      context.free();
      if (channel != null) {
        attempt(channel::close);
      }
      throw e;
    }
  }

  private void open(Set<StandardOpenOption> how) throws IOException {
    channel = FileChannel.open(path, how);
    pointer = options.contains(StandardOpenOption.APPEND) ? channel.size() : 0;
  }

  public static void delete(Path path) {
    attempt(() -> Files.delete(path));
  }

  public Members members() {
    return context.members();
  }

  public synchronized void setView(FilePattern pattern) {
    view = pattern;
    pointer = 0;
  }

  public synchronized long pointer() {
    return pointer;
  }

  public synchronized void seek(long offset) {
    pointer = checkOffset(offset);
  }

  /** Returns the offset of the end of the file. */
  public synchronized long end() {
    return view.end(size());
  }

  public synchronized long byteOf(long offset) {
    return view.at(checkOffset(offset) * view.unitBytes()).position();
  }

  private static long checkOffset(long offset) {
    if (offset < 0) {
      throw ErrorClass.ARG.error("a file has no offset %s", offset);
    }
    return offset;
  }

  public synchronized boolean isAtomic() {
    return atomic;
  }

  /** Collective: makes each read and write lock the whole file, or stops that. */
  public synchronized void setAtomic(boolean on) {
    atomic = on;
    context.communicator().barrier();
  }

  /** Reads or writes at the pointer, and moves it. */
  public synchronized Receipt transfer(Data data, boolean write) {
    Receipt receipt = transferAt(pointer, data, write);
    pointer += receipt.length() / view.unitBytes();
    return receipt;
  }

  /** A read ends early at the end of the file. */
  public synchronized Receipt transferAt(long offset, Data data, boolean write) {
    if (!options.contains(write ? StandardOpenOption.WRITE : StandardOpenOption.READ)) {
      throw (write ? ErrorClass.READ_ONLY : ErrorClass.ACCESS)
          .error("%s is not open for %s", path, write ? "writing" : "reading");
    } else if (data.bytes() % view.unitBytes() != 0) {
      throw ErrorClass.TYPE.error("the data must be made of the view's elementary type");
    }
    long first = checkOffset(offset) * view.unitBytes();
    long done = 0;
    int perPiece = (int) Math.max(1, PIECE_BYTES / Math.max(1, data.type().size()));
    try (FileLock held = atomic ? channel.lock(0, Long.MAX_VALUE, !write) : null) {
      for (long item = 0; done < data.bytes(); item += perPiece) {
        Data piece = data.items(item, (int) Math.min(perPiece, data.count() - item));
        int moved = move(first + done, piece, write);
        done += moved;
        if (moved < piece.bytes()) {
          break;
        }
      }
    } catch (IOException e) {
      throw errorOf(e);
    }
    return new Receipt(Communicator.ANY_SOURCE, Communicator.ANY_TAG, done, Basic.BYTE, false);
  }

  private int move(long visible, Data piece, boolean write) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Data.toLength(piece.bytes()));
    if (write) {
      piece.pack(bytes, 0);
    }
    for (int moved = 0; moved >= 0 && bytes.position() < bytes.capacity(); ) {
      Stretch stretch = view.at(visible + bytes.position());
      bytes.limit(
          bytes.position() + (int) Math.min(stretch.bytes(), bytes.capacity() - bytes.position()));
      moved =
          write
              ? channel.write(bytes, stretch.position())
              : channel.read(bytes, stretch.position());
    }
    if (!write) {
      int elements = bytes.position() / piece.wire().bytes();
      piece.fill(Data.of(bytes, 0, elements, TypeMap.of(piece.wire())).toArray());
    }
    return bytes.position();
  }

  public long size() {
    try {
      return channel.size();
    } catch (IOException e) {
      throw errorOf(e);
    }
  }

  /** Collective: lengthens the file to that size, and also shortens it to that if asked. */
  public void resize(long bytes, boolean shorten) {
    if (bytes < 0) {
      throw ErrorClass.ARG.error("a file cannot have %s bytes", bytes);
    } else if (!options.contains(StandardOpenOption.WRITE)) {
      throw ErrorClass.READ_ONLY.error("%s is not open for writing", path);
    }
    sync();
    together(
        context.rank() == 0,
        () -> {
          if (bytes > channel.size()) {
            channel.write(ByteBuffer.allocate(1), bytes - 1);
          } else if (shorten) {
            channel.truncate(bytes);
          }
        });
  }

  /** Collective: returns once every rank's writes are on the disk. */
  public void sync() {
    together(options.contains(StandardOpenOption.WRITE), () -> channel.force(false));
  }

  /** Collective. */
  public void close() {
    try {
      sync();
      together(true, channel::close);
      if (options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
        together(context.rank() == 0, () -> Files.delete(path));
      }
    } finally {
      context.free();
      attempt(channel::close);
    }
  }

  /**
   * Collective: runs an action on each rank where {@code here} is true. If it fails on any rank,
   * all ranks throw.
   */
  private void together(boolean here, Action action) {
    String[] failure = {};
    try {
      if (here) {
        action.run();
      }
    } catch (IOException e) {
      MpiError error = errorOf(e);
      failure = new String[] {error.errorClass().name(), error.getMessage()};
    }
    List<String[]> failures = context.communicator().allGatherObject(failure);
    for (int rank = 0; rank < failures.size(); rank++) {
      String[] found = failures.get(rank);
      if (found.length > 0) {
        throw ErrorClass.valueOf(found[0]).error("%s, on rank %s", found[1], rank);
      }
    }
  }

  private static void attempt(Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw errorOf(e);
    }
  }

  private static MpiError errorOf(IOException e) {
    if (e instanceof NoSuchFileException) {
      return new MpiError(ErrorClass.NO_SUCH_FILE, "there is no file " + e.getMessage(), e);
    } else if (e instanceof FileAlreadyExistsException) {
      return new MpiError(ErrorClass.FILE_EXISTS, "there is already a file " + e.getMessage(), e);
    } else if (e instanceof AccessDeniedException) {
      return new MpiError(ErrorClass.ACCESS, "no permission to use " + e.getMessage(), e);
    }
    return new MpiError(ErrorClass.IO, e.toString(), e);
  }
}
