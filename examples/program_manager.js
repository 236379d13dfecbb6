// A manager in JavaScript: it runs at the ball, and takes it towards the goal.
//   soccero match "program=node examples/program_manager.js" random
const readline = require("node:readline");

const ROLL_TWO_DICE = 1; // buttons, which are numbered after the squares
const SHOOT = 2;

function choose({ legal_actions: legal, position, board }) {
  const squares = board.width * board.height;
  // A position's squares are as home sees them, but actions are as the mover does: away's are turned round.
  const own = (square) => (position.to_move === 0 ? square : squares - 1 - square);
  const x = (square) => square % board.width;
  const y = (square) => Math.floor(square / board.width);
  const goal = squares - Math.ceil(board.width / 2);
  const hasBall = position.players[position.to_move].includes(position.ball);
  const isRunningAtBall = position.phase === "select" || (position.phase === "run" && !hasBall);
  const target = isRunningAtBall ? own(position.ball) : goal;
  const distance = (square) => Math.hypot(x(square) - x(target), y(square) - y(target));

  const choices = legal.filter((action) => action < squares);
  if (choices.length > 0) return choices.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const buttons = distance(own(position.ball)) <= 8 ? [SHOOT, ROLL_TWO_DICE] : [ROLL_TWO_DICE];
  return buttons.map((button) => squares + button).find((action) => legal.includes(action)) ?? legal[0];
}

// One line in, and one line out. Anything else that it wants to say goes to console.error.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify({ action: choose(JSON.parse(line)) }));
});
