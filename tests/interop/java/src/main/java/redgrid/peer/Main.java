package redgrid.peer;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * Calls Java methods for another process, with one JSON object per line on input and output.
 *
 * <p>A request is {@code {id, session, thread, target, method, args}}, where the target and the
 * arguments are {@link Values}, or {@code {id, session, close}}. Its reply comes when the method
 * returns, so not always in order: {@code {id, type, result}} or {@code {id, error}}.
 */
public final class Main {
  private static final ObjectWriter WRITER =
      Values.JSON.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);
  private static final PrintStream REPLIES = System.out;

  private Main() {}

  public static void main(String[] args) throws IOException {
    System.setOut(System.err);
    Map<Long, Session> sessions = new HashMap<>();
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      JsonNode request = Values.JSON.readTree(line);
      long sessionId = request.get("session").asLong();
      Session session = sessions.computeIfAbsent(sessionId, id -> new Session());
      if (request.has("close")) {
        sessions.remove(sessionId);
        new Thread(() -> reply(request, session.close())).start();
      } else {
        session.thread(request.get("thread").asText())
            .execute(() -> reply(request, session.call(request)));
      }
    }
    System.exit(0);
  }

  private static void reply(JsonNode request, Map<String, Object> outcome) {
    var reply = new HashMap<>(outcome);
    reply.put("id", request.get("id"));
    try {
      REPLIES.println(WRITER.writeValueAsString(reply));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
