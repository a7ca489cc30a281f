import pickle

import pytest

from core.lessons import serving
from core.lessons.catalogue import LESSONS


def test_every_scene_can_come_back_from_a_worker():
    for slug, lesson in LESSONS.items():
        for scene in lesson.scenes:
            result = serving.scene_result(slug, scene.label, {})
            assert pickle.loads(pickle.dumps(result)).takeaway == result.takeaway


@pytest.mark.once
def test_a_busy_server_gets_the_same_scene_from_a_worker():
    here = serving.scene_result("kfold", "Folds", {})
    with serving._computing:
        assert serving.scene_result("kfold", "Folds", {}).takeaway == here.takeaway
