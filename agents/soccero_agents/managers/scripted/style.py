# SHIM
from soccero_agents.managers.scripted.judgement import Weight  # noqa: F401, I001
from soccero_agents.managers.scripted.judgement import Style  # noqa: F401
from soccero_agents.managers.scripted.judgement import STYLE  # noqa: F401
from soccero_agents.managers.scripted.judgement import HARD  # noqa: F401
from soccero_agents.managers.scripted.judgement import STALLING  # noqa: F401
from soccero_agents.managers.scripted.judgement import style_record  # noqa: F401
