// A double click on a button counts once. Its second half would land on whatever has come under
// the pointer by then: the next photo's Move, a label in the picker, or Undo.

const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 16;
const MEANT_TO_BE_REPEATED = "#previous, #next, .tick";

export function ignoreSecondClicks() {
  let last = null; // The last click on a button, and where and when it was.

  function isSecondHalf(event) {
    if (!last || event.timeStamp - last.timeStamp > DOUBLE_CLICK_MS) return false;
    return Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < SAME_PLACE_PX;
  }

  function screen(event) {
    const isByKeyboard = event.detail === 0;
    if (isByKeyboard) return;
    if (isSecondHalf(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target.closest("button") && !event.target.closest(MEANT_TO_BE_REPEATED)) {
      last = event;
    }
  }

  addEventListener("click", screen, { capture: true });
  addEventListener("dblclick", screen, { capture: true });
}
